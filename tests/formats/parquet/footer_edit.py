"""Changes a Parquet footer. A struct is a dict from each field's id to its type and value."""

import io

TRUE, FALSE, I8, I32, I64, DOUBLE, BINARY, LIST, STRUCT = 1, 2, 3, 5, 6, 7, 8, 9, 12


def read_varint(stream):
    byte = stream.read(1)[0]
    return byte if byte < 128 else byte - 128 + (read_varint(stream) << 7)


def read(stream, kind):
    if kind in (TRUE, FALSE):
        return None
    if kind in (I8, DOUBLE):
        return stream.read(1 if kind == I8 else 8)
    if kind == BINARY:
        return stream.read(read_varint(stream))
    if kind == LIST:
        count, item = divmod(stream.read(1)[0], 16)
        return item, [
            read(stream, item) for _ in range(count if count < 15 else read_varint(stream))
        ]
    if kind == STRUCT:
        fields, number = {}, 0
        while head := stream.read(1)[0]:
            number = number + head // 16 if head >= 16 else read(stream, I32)
            fields[number] = head % 16, read(stream, head % 16)
        return fields
    zigzag = read_varint(stream)
    return zigzag >> 1 ^ -(zigzag & 1)


def write_varint(number):
    return (
        bytes([number]) if number < 128 else bytes([number % 128 + 128]) + write_varint(number >> 7)
    )


def write(kind, value):
    if kind in (TRUE, FALSE, I8, DOUBLE):
        return value or b""
    if kind == BINARY:
        return write_varint(len(value)) + value
    if kind == LIST:
        item, items = value
        head = bytes([0xF0 + item]) + write_varint(len(items))
        return head + b"".join(write(item, each) for each in items)
    if kind == STRUCT:
        parts = (bytes([pair[0]]) + write(I32, n) + write(*pair) for n, pair in value.items())
        return b"".join(parts) + b"\0"
    return write_varint(value << 1 ^ value >> 63)


class Footer:
    """Writes the footer back at the end of a `with`."""

    def __init__(self, path):
        data = path.read_bytes()
        start = len(data) - 8 - int.from_bytes(data[-8:-4], "little")
        self.path, self.pages = path, data[:start]
        self.file = read(io.BytesIO(data[start:]), STRUCT)
        self.elements = self.file[2][1][1]
        self.chunks = [chunk for group in self.file[4][1][1] for chunk in group[1][1][1]]
        self.columns = [chunk[3][1] for chunk in self.chunks]

    def __enter__(self):
        return self

    def __exit__(self, *unused):
        footer = write(STRUCT, self.file)
        self.path.write_bytes(self.pages + footer + len(footer).to_bytes(4, "little") + b"PAR1")
