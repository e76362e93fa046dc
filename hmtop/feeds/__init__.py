"""What the screen reads from: a node, a recording or a cluster, behind one interface."""
