from trio_adapter.cli import main

main(prog_name="docling-lightrag-adapter")
