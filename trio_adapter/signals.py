"""What each signal means. This loads before everything else, so it imports nothing of weight."""

import os
import signal
from collections.abc import Callable

LONGEST_STOP = 7


def _stopping() -> list[signal.Signals]:
    is_under_nohup = signal.getsignal(signal.SIGHUP) is signal.SIG_IGN
    return [signal.SIGTERM, signal.SIGINT] + ([] if is_under_nohup else [signal.SIGHUP])


def exit_now(*_: object) -> None:
    """`sys.exit` only raises, and whatever code is running could catch that."""
    os._exit(0)  # the next start deletes what this leaves in the spool


def exit_on_any() -> None:
    """For start-up. As PID 1, a process without a handler would never get the signal."""
    for number in (*_stopping(), signal.SIGQUIT):
        signal.signal(number, exit_now)


def obey(hand_over: Callable[[], None], stop: Callable[[], None]) -> None:
    """The callbacks run in a signal handler, between any two steps of the main thread.

    These are plain handlers and not Trio's, so that the second signal and the limit on a stop
    work even while the event loop is busy or stuck.
    """

    def begin_to_stop(*_: object) -> None:
        for number in (*_stopping(), signal.SIGALRM):
            signal.signal(number, exit_now)
        signal.alarm(LONGEST_STOP)
        stop()

    signal.signal(signal.SIGQUIT, lambda *_: hand_over())
    for number in _stopping():
        signal.signal(number, begin_to_stop)


def interrupting() -> list[signal.Signals]:
    """A shell has its background jobs ignore Ctrl-C, and that choice stands."""
    return [number for number in _stopping() if signal.getsignal(number) is not signal.SIG_IGN]


def interrupt_once() -> None:
    """For `convert`: the first signal raises `KeyboardInterrupt`, and later ones do nothing."""

    def interrupt(*_: object) -> None:
        ignore_the_rest()
        raise KeyboardInterrupt

    for number in interrupting():
        signal.signal(number, interrupt)


def ignore_the_rest() -> None:
    """Unlike a handler, this lasts while Python shuts down."""
    for number in _stopping():
        signal.signal(number, signal.SIG_IGN)
