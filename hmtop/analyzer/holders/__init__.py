"""From the ways in which objects are reached to the few fields that are worth naming."""
