"""What LightRAG indexes of each file type, by parser and by Docling. See docs/measurements.md."""
