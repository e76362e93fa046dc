"""What `predict`, `advise` and `fit` say of an application."""
