"""What the machine and the cluster offer: /proc, HTTP and YARN's services."""
