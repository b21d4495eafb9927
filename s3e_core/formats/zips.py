"""What a zip unpacks to, for whoever must hold that to a limit."""

import zipfile


def unpacked_size(*members: zipfile.ZipInfo) -> int:
    # Python unpacks the other methods with no bound, whatever size the zip states.
    if {member.compress_type for member in members} - {zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED}:
        raise ValueError("it is not compressed with Deflate, the usual method")
    return sum(member.file_size for member in members)
