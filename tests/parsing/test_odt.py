import pytest

from tests.parsing.containers import zipped
from tests.parsing.files import text_of

SPACES = " ".join(
    f"xmlns:{name[0] if name != 'table' else 'g'}="
    f'"urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
    for name in ("office", "text", "table", "style", "drawing")
)
STYLES = """
<s:style s:name="Title"/><s:style s:name="P1" s:parent-style-name="Title"/>
<s:style s:name="Up"><s:text-properties s:text-position="super 58%"/></s:style>
<t:list-style s:name="L"><t:list-level-style-number t:level="1" s:num-format="1" s:num-suffix="."/>
<t:list-level-style-number t:level="2" s:num-format="a" t:display-levels="2"/></t:list-style>
"""


def cell(text, span=""):
    return f"<g:table-cell {span}><t:p>{text}</t:p></g:table-cell>"


TALL = 'g:number-rows-spanned="2"'
BODIES = {
    "headings": (
        '<t:p t:style-name="P1">A</t:p><t:h t:outline-level="2">B</t:h>',
        "# A\n\n## B",
    ),
    "spans": (
        '<t:p>4<t:s/>m<t:span t:style-name="Up">2</t:span><t:tab/><t:a>here</t:a></t:p>',
        "4 m² here",
    ),
    "lists": (
        '<t:list t:style-name="L"><t:list-item><t:p>a</t:p><t:list><t:list-item><t:p>b</t:p>'
        "</t:list-item></t:list></t:list-item></t:list><t:p>Text</t:p>"
        '<t:list t:style-name="L" t:continue-numbering="true"><t:list-item><t:p>c</t:p>'
        "</t:list-item></t:list><t:list><t:list-item><t:p>d</t:p></t:list-item></t:list>",
        "1. a\n  - 1.a b\n\nText\n\n2. c\n- d",
    ),
    "tracked changes": (
        "<t:tracked-changes><t:deletion><t:p>5</t:p></t:deletion></t:tracked-changes>"
        "<t:p>Pay <t:change/><t:change-start/>6<t:change-end/></t:p>",
        "Pay 6",
    ),
    "notes and frames": (
        "<t:p>Tea<t:note><t:note-citation>1</t:note-citation><t:note-body><t:p>Green</t:p>"
        "</t:note-body></t:note><d:frame><d:text-box><t:p>Boxed</t:p></d:text-box></d:frame>.</t:p>",
        "Tea (note 1).\n\nNote 1: Green\n\nBoxed",
    ),
    "tables": (
        f"<g:table><g:table-header-rows><g:table-row>{cell('Town')}{cell('Who')}</g:table-row>"
        f"</g:table-header-rows><g:table-row>{cell('Ely', TALL)}{cell('Ann')}</g:table-row>"
        f"<g:table-row><g:covered-table-cell/>{cell('Bo')}</g:table-row></g:table>",
        "| Town | Who |\n|---|---|\n| Ely | Ann |\n| Ely | Bo |",
    ),
}


@pytest.mark.parametrize(("body", "text"), BODIES.values(), ids=BODIES)
def test_a_document_reads_as_writer_shows_it(body, text):
    xml = f"<o:x {SPACES}>{STYLES}<o:body><o:text>{body}</o:text></o:body></o:x>"
    assert text_of("a.odt", zipped({"content.xml": xml})) == text
