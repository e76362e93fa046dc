"""Charts in braille dots: a canvas, plots with axes and labels, and the plots of a task."""
