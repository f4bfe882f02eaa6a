"""A document's JSON, piece by piece.

`export_to_dict` gives the same value, but first makes two dictionaries for each cell of a table.
"""

from collections.abc import Iterable, Iterator

from docling_core.types.doc import DoclingDocument, TableItem
from pydantic import BaseModel

Pieces = Iterable[bytes]


def pieces_of(document: DoclingDocument) -> Pieces:
    return _object(
        document,
        texts=_array(map(_object, document.texts)),
        tables=_array(map(_table, document.tables)),
    )


def _table(table: TableItem) -> Pieces:
    cells = _array(map(_object, table.data.table_cells))
    # The grid repeats the cells, but LightRAG finds a table's header only there.
    grid = _array(_array(map(_object, row)) for row in table.data.grid)
    return _object(table, data=_object(table.data, table_cells=cells, grid=grid))


def _object(model: BaseModel, **large_fields: Pieces) -> Iterator[bytes]:
    rest = model.model_dump_json(by_alias=True, exclude_none=True, exclude=set(large_fields))
    yield rest.removesuffix("}").encode()
    for name, value in large_fields.items():
        yield f',"{name}":'.encode()
        yield from value
    yield b"}"


def _array(values: Iterable[Pieces]) -> Iterator[bytes]:
    yield b"["
    for number, value in enumerate(values):
        if number:
            yield b","
        yield from value
    yield b"]"
