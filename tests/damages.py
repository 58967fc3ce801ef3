"""What disks, copies and editors do to files."""

from contextlib import contextmanager


def damaged(content, rng):
    """Never the same bytes, and never just other spaces."""
    at = rng.randrange(len(content))
    block, length = at - at % 4096, rng.randint(1, 64)
    changed = rng.choice(
        [
            content[:block] + bytes(len(content[block : block + 4096])) + content[block + 4096 :],
            content[:at] + bytes([content[at] ^ 1 << rng.randrange(8)]) + content[at + 1 :],
            content[:at] + rng.randbytes(length) + content[at + length :],
            content[:at] + content[at + length :],
            content[:at],
            content + rng.randbytes(length),
            rng.choice([b"", b"[]", b"{}", b"null"]),
        ]
    )
    return changed if b"".join(changed.split()) != b"".join(content.split()) else damaged(content, rng)


@contextmanager
def damage(file, rng):
    content = file.read_bytes()
    file.write_bytes(damaged(content, rng))
    try:
        yield
    finally:
        file.write_bytes(content)
