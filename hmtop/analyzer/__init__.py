"""What fills a heap."""
