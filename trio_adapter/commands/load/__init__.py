"""`load`: puts files and folders into LightRAG, and says what each lost. Start with loader.py."""
