"""Whether `explain` cures real jobs, and how fast it reads."""
