"""What `predict` and `advise` say of a Tez job."""
