"""The fleet: its advice proved by rerunning, and its speed."""
