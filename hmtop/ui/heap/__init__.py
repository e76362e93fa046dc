"""The Heap tab: what fills the selected task's heap."""
