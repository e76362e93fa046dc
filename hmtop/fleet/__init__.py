"""Many runs of many jobs: `reading` summarises their logs, `grouping` finds the jobs, and `jobs` judges."""
