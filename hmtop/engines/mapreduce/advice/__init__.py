"""What `predict`, `advise` and `fit` say of a job."""
