"""Tiny corpora in the upstream layouts, written for these tests."""

import io
import tarfile

NUSAX = {
    f"{language}/{part}.csv": f"id,text,label\n{id_},{text},{label}\n".encode()
    for language, texts in {
        "english": ["good", '"bad, very bad"', "NA"],
        "javanese": ["apik", '"ala, ""banget"""', "biasa"],
    }.items()
    for part, id_, text, label in zip(
        # The languages keep the same id in different files.
        ["train", "valid", "test"] if language == "english" else ["test", "train", "valid"],
        [10, 2, 7],
        texts,
        ["positive", "negative", "neutral"],
        strict=True,
    )
}

CLS = {
    "en/books/train.processed": b"good:2 ::1 #label#:positive\r\nbad:1 a:b:3 #label#:negative\r\n",
    "de/books/trans/en/books/test.processed": b"good:1 #label#:positive\n",
    "de/books/test.processed": "schön\u2028\u00a0:1 #label#:positive\n".encode(),
    "de/books/train.processed": b"schlecht:1 #label#:negative\n",
}

REUTERS = {
    "EN/Index_EN-EN": b"\xef\xbb\xbfC15 1:0.5 7:2.25 \nM11 2:1.5\nE21 3:1\nM11 4:1\n",
    "FR/Index_EN-FR": b"C15 4:1.5\nM11 9:0.5\nE21 \nM11 5:2\n",
    "FR/._Index_EN-FR": b"\x00\x05\x16\x07",
}


def lay_out(files, folder):
    for path, content in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_bytes(content)


def tar(files, top, compression):
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode=f"w:{compression}") as archive:
        for path, content in files.items():
            member = tarfile.TarInfo(top + path)
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))
    return packed.getvalue()
