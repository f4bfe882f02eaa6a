"""Why a job failed or what its result lacks, and how to tell which from what is at hand."""
