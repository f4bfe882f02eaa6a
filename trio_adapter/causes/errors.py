"""Every way a request or a job can go wrong: one type and one fixed sentence each.

The sentences take no arguments, so no address, token, name or content can get into an answer.
"""

import re
from typing import ClassVar


class SetupError(Exception):
    """One line for the operator, naming the variable to change."""


class AdapterError(Exception):
    message: ClassVar[str]
    status: ClassVar[int] = 500

    @classmethod
    def label(cls) -> str:
        """The type's name as a metric label: `TimedOut` is `timed_out`."""
        return re.sub(r"(?<=.)(?=[A-Z])", "_", cls.__name__).lower()


class Refusal(AdapterError):
    """A request that the adapter turns down."""


class Failure(AdapterError):
    """Why a job failed. Polls show the sentence as `error_message`."""

    def __init__(self, *, detail: str = "") -> None:
        # Docling's own words. Only `doctor` may show them, to the operator's terminal.
        self.detail = detail


class Undelivered(AdapterError):
    """Why a good result never reached the client. The job is forgotten."""


class EmptyFile(Refusal):
    status, message = 400, "The file is empty."


class BrokenForm(Refusal):
    status, message = 400, "The multipart body is broken or incomplete."


class OverlongForm(Refusal):
    status, message = 400, "The multipart body has too many parts, or oversized part headers."


class SeveralDocuments(Refusal):
    status, message = 400, "Send one document per request."


class UnknownTask(Refusal):
    status = 404
    message = "The task is unknown, expired or already downloaded. Submit the document again."


class UnknownFile(Refusal):
    status, message = 404, "The adapter has no recent result for that file."


class UploadTimedOut(Refusal):
    status, message = 408, "The upload missed its deadline."


class StillRunning(Refusal):
    status, message = 409, "The task is still running. Poll until it has ended."


class TaskFailed(Refusal):
    status, message = 409, "The task failed and has no result. Its status gives the cause."


class UploadTooLarge(Refusal):
    status, message = 413, "The upload is larger than DOCLING_MAX_FILE_SIZE allows."


class FieldsTooLarge(Refusal):
    status, message = 413, "The form fields beside the document are too large."


class NoDocument(Refusal):
    status, message = 422, "Send the document as a file in the multipart field 'files'."


class BadWait(Refusal):
    status, message = 422, "'wait' must be a finite number of seconds."


class Full(Refusal):
    status, message = 429, "Every slot of the adapter is taken. Submit the document again later."


class TooManyConnections(Refusal):
    status, message = 503, "The adapter has too many open connections."


class ShuttingDown(Refusal):
    status, message = 503, "The adapter is shutting down."


class SpoolUnusable(Refusal):
    status, message = 503, "The adapter cannot write to its spool."


class Unreachable(Failure):
    message = "Docling is unreachable."


class CredentialRefused(Failure):
    message = "Docling refused the adapter's credential."


class Busy(Failure):
    message = "Docling stayed busy through every attempt."


class Blocked(Failure):
    message = "Docling takes other documents, but not this one. See its log, proxy and firewall."


class OptionRejected(Failure):
    message = "Docling rejected a conversion option."


class TaskForgotten(Failure):
    message = "Docling has forgotten the task, as after a restart. Submit the document again."


class CouldNotConvert(Failure):
    message = "Docling could not convert the document. It may be corrupt or of an unsupported type."


class PasswordProtected(Failure):
    message = "The document is password-protected. Save a copy without the password and send that."


class EncryptedPdf(Failure):
    # One that only restricts editing is encrypted too, and opens without a password.
    message = "The PDF is encrypted. If it needs a password to open, send a copy without one."


class DynamicForm(Failure):
    message = "The PDF is a dynamic form with no pages of its own. Print it to PDF and send that."


class UnsupportedType(Failure):
    message = "This Docling cannot read the file's type. Save it as PDF or DOCX and send that."


class UnknownEncoding(Failure):
    message = "The document's text encoding is unknown. Save it as UTF-8 and send it again."


class ImportedTextOnly(Failure):
    message = "The document's text is in files that Word has yet to merge. Save it again in Word."


class TooManyCells(Failure):
    message = "A table has over 1,000,000 cells, the local Docling's limit. Split it."


class NestedTooDeeply(Failure):
    message = "The HTML is nested over 512 elements deep, the local Docling's limit."


class TooMuchText(Failure):
    message = "The file has over 16 MiB of text, the local Docling's limit. Split it."


class TooLargeUnpacked(Failure):
    message = "The file unpacks to over 512 MiB, or one part to 128 MiB, the local Docling's limit."


class TooManyPages(Failure):
    message = "The file has over 10,000 pages, the local Docling's limit. Split it."


class ImageTooLarge(Failure):
    message = "The image has over 178 million pixels, the local Docling's limit. Scale it down."


class ScanTooLong(Failure):
    message = "The scan is too long to read in time. Raise DOCLING_INFERENCE_TIMEOUT_SECONDS."


class ModelMissing(Failure):
    message = "Docling lacks a model or an OCR engine that it needs. Its log names which."


class OutOfMemory(Failure):
    message = "Docling ran out of memory. Split the document, or give Docling more memory."


class WorkerDied(Failure):
    message = "Docling's worker died. Send the document again; if that fails too, run doctor on it."


class TooLargeForDocling(Failure):
    message = "The document is too large for Docling or its proxy. Raise their size limit."


class NeedsOcr(Failure):
    message = "Most pages are unreadable, even to the local OCR. Try a full Docling."


class NoText(Failure):
    message = (
        "The document has no readable text. For a scan, the local OCR is off or cannot read it."
    )


class TimedOut(Failure):
    message = "The conversion timed out."


class ResultTooLarge(Failure):
    message = "The result is too large for the adapter's limit."


class InvalidResult(Failure):
    message = "Docling returned an invalid result."


class OutOfSpace(Failure):
    status, message = 507, "The adapter is out of space."


class Cancelled(Failure):
    message = "The task was cancelled."


class Abandoned(Failure):
    message = "The task was cancelled because nobody polled it."


class InternalError(Failure):
    message = "The adapter met an internal error."


class Expired(Undelivered):
    pass


class DownloadTimedOut(Undelivered):
    pass


class DownloadInterrupted(Undelivered):
    pass
