"""From evidence, through rules and one sizer, to a diagnosis."""
