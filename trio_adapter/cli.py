"""The command line. Each command imports its module itself, so `serve` loads only what it needs."""

import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import click

from trio_adapter import __version__, signals
from trio_adapter.causes.errors import SetupError

__all__ = ["main"]

_ADAPTER_HELP = "The adapter.  [default: 127.0.0.1 on DOCLING_ADAPTER_PORT, or 8000]"
_paths = click.argument(
    "paths",
    metavar="PATH...",
    nargs=-1,
    required=True,
    type=click.Path(exists=True, path_type=Path),
)
_env_file = click.option(
    "--env-file",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="Read this file too. The environment wins over it.",
)


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> None:
        try:
            super().invoke(ctx)
        except SetupError as error:
            raise click.ClickException(str(error)) from None


@contextmanager
def _interruptible(farewell: str) -> Iterator[None]:
    try:
        signals.interrupt_once()
        yield
    except KeyboardInterrupt:
        click.echo(farewell, err=True)
        sys.exit(128 + signal.SIGINT)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="docling-lightrag-adapter")
def main() -> None:
    """Lets LightRAG parse documents with a Docling it holds no credential for.

    Settings are DOCLING_* environment variables. With none set, `serve` listens on
    127.0.0.1:8000 and converts with the Docling of the extra `local`.
    """


@main.command()
@click.option(
    "--patient",
    is_flag=True,
    help="Treat every client as LightRAG always is: let its documents wait for a slot, for a"
    " Docling that has not started yet, and for one that is busy.",
)
def serve(patient: bool) -> None:
    """Run the service.

    SIGTERM, SIGHUP or Ctrl-C cancels every job and stops it. SIGQUIT makes it stop listening,
    finish the documents that it has, and then exit.
    """
    signals.exit_on_any()  # the imports below take a second
    from trio_adapter.commands.serve import run

    run(patient)
    signals.exit_now()  # Python drops our handlers as it shuts down, so a signal would kill it


@main.command()
@click.argument(
    "file", required=False, type=click.Path(exists=True, dir_okay=False, path_type=Path)
)
def doctor(file: Path | None) -> None:
    """Check the settings, the spool, Docling, the token and the running adapter.

    With FILE, prepare, convert and check that file as a job does, and show its warnings, or
    Docling's own error.

    Safe beside a running adapter. Exits with 1 if a check fails.
    """
    import trio

    from trio_adapter.commands.doctor.report import examine

    sys.exit(0 if trio.run(examine, file) else 1)


@main.command()
@_paths
@click.option("--url", metavar="URL", help=_ADAPTER_HELP)
@click.option(
    "--output",
    metavar="DIR",
    default=".",
    show_default=True,
    type=click.Path(file_okay=False, path_type=Path),
    help="Where to write the zips.",
)
@click.option(
    "--jobs",
    metavar="N",
    type=click.IntRange(min=1),
    help="Documents in flight at once.  [default: the adapter's slots]",
)
def convert(paths: tuple[Path, ...], url: str | None, output: Path, jobs: int | None) -> None:
    """Send files and folders through a running adapter.

    Writes <file name>.zip for each file, and mirrors a folder's subfolders. Waits while the
    adapter is full, and cancels its jobs on Ctrl-C. Exits with 1 if any document fails.
    """
    from trio_adapter.commands.convert.batch import run

    with _interruptible("Cancelled."):
        sys.exit(0 if run(paths, url, output, jobs) else 1)


@main.command()
@_paths
@click.option("--url", metavar="URL", default="127.0.0.1:9621", show_default=True, help="LightRAG.")
@click.option("--adapter", metavar="URL", help=_ADAPTER_HELP)
@_env_file
@click.option("--replace", is_flag=True, help="Replace the documents whose files have changed.")
@click.option("--json", "as_json", is_flag=True, help="Report on every file, as JSON.")
def load(
    paths: tuple[Path, ...],
    url: str,
    adapter: str | None,
    env_file: Path | None,
    replace: bool,
    as_json: bool,
) -> None:
    """Put files and folders into LightRAG, and say what each lost.

    A second run sends only what is new or had failed. LightRAG's key is LIGHTRAG_API_KEY, from
    the environment or --env-file. Exits with 1 if any file is not indexed.
    """
    with _interruptible("Interrupted. LightRAG keeps what it has. Load again to go on."):
        from trio_adapter.commands.load.command import run

        sys.exit(0 if run(paths, url, adapter, env_file, replace, as_json) else 1)


@main.command()
@_env_file
def lightrag_env(env_file: Path | None) -> None:
    """Print the lines for LightRAG's .env that suit these settings.

    They route documents here, and close LightRAG to strangers. The key is LIGHTRAG_API_KEY, or a
    fresh one. To renew a file and keep its key: lightrag-env --env-file .env >> .env
    """
    from trio_adapter.commands.lightrag_env import lines

    click.echo("\n".join(lines(env_file)))


@main.command()
@_env_file
def compose_env(env_file: Path | None) -> None:
    """Print the NAME=value lines that compose.yml needs.

    \b
    LIGHTRAG_SOURCE        container (default), localhost or disabled
    DOC_PROCESSOR_SOURCE   docling-serve (default), docling-container-gpu,
                           docling-localhost or disabled
    DOCLING_ADAPTER_SCALE  the number of adapters: 1 (default) or more
    """
    from trio_adapter.commands.compose_env import variables

    for name, value in variables(env_file).items():
        click.echo(f"{name}={value}")
