"""Making small zip containers."""

import zipfile
from io import BytesIO


def zipped(members):
    file = BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return file.getvalue()


def saved(document):
    file = BytesIO()
    document.save(file)
    return file.getvalue()


def word(body, prologue="", **parts):
    """A Word file from the XML of its body, and of parts such as `numbering`."""
    spaces = (
        'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main" '
        'xmlns:m="http://schemas.openxmlformats.org/officeDocument/2006/math" '
        'xmlns:mc="http://schemas.openxmlformats.org/markup-compatibility/2006" xmlns:o="urn:o"'
    )
    document = f"{prologue}<w:document {spaces}><w:body>{body}</w:body></w:document>"
    return zipped(
        {
            "_rels/.rels": _links({"officeDocument": "/word/main.xml"}),
            "word/main.xml": document,
            "word/_rels/main.xml.rels": _links({kind: f"{kind}.xml" for kind in parts}),
            **{f"word/{kind}.xml": f"<w:x {spaces}>{xml}</w:x>" for kind, xml in parts.items()},
        }
    )


def _links(targets):
    links = (f'<Relationship Id="{k}" Type="x/{k}" Target="{to}"/>' for k, to in targets.items())
    return f"<Relationships>{''.join(links)}</Relationships>"
