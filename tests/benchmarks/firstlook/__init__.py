"""The first look: kinds of job that no rule had seen. plan.py has the method."""
