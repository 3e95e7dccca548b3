"""Archives and git packs, made byte by byte so that they can be as odd as a test needs."""

import hashlib
import io
import random
import string
import tarfile
import zipfile
import zlib

TOKEN = "ghp_" + "".join(random.Random(7).choices(string.ascii_letters + string.digits, k=36))
KINDS = {"commit": 1, "tree": 2, "blob": 3, "tag": 4}


def zipped(files, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(packed := io.BytesIO(), "w", method) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return packed.getvalue()


def tarred(files, compression="gz"):
    with tarfile.open(fileobj=(packed := io.BytesIO()), mode=f"w:{compression}") as archive:
        for name, data in files.items():
            data = data.encode() if isinstance(data, str) else data
            member = tarfile.TarInfo(name)
            member.size = len(data)
            archive.addfile(member, io.BytesIO(data))
    return packed.getvalue()


def encrypted_zip():
    data = bytearray(zipped({"payroll.csv": "name,pay\n"}))
    data[6] |= 1
    data[data.index(b"PK\1\2") + 8] |= 1
    return bytes(data)


def name_of(kind, data):
    return hashlib.sha1(b"%s %d\0%s" % (kind.encode(), len(data), data)).hexdigest()


def tree(*entries):
    """Each is a mode, a name and an id."""
    return b"".join(f"{mode} {name}\0".encode() + bytes.fromhex(item) for mode, name, item in entries)


def commit(root, *parents, message="Work", extra=""):
    links = "".join(f"parent {parent}\n" for parent in parents)
    person = "Agent <agent@example.com> 1700000000 +0000"
    return f"tree {root}\n{links}author {person}\ncommitter {person}\n{extra}\n{message}\n".encode()


def entry(kind, data, base=None, size=None):
    """With the id of a `base`, `data` is a delta."""
    size = len(data) if size is None else size
    head = [(7 if base else KINDS[kind]) << 4 | size & 15]
    for shift in range(4, size.bit_length(), 7):
        head[-1] |= 128
        head.append(size >> shift & 127)
    return bytes(head) + bytes.fromhex(base or "") + zlib.compress(data)


def varint(number):
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + varint(number >> 7)


def pack(*entries):
    data = b"PACK\0\0\0\2" + len(entries).to_bytes(4) + b"".join(entries)
    return data + hashlib.sha1(data).digest()
