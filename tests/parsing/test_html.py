import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.parsing.files import text_of

STRUCTURE = {
    "a title": ("<title>Leave</title><p>Ask", "# Leave\n\nAsk"),
    "a title with the site's name": ("<title>Leave - Acme</title>a<h1>Leave</h1>", "# Leave\n\na"),
    "a title with decomposed accents": ("<title>Cafe\u0301</title><h1>Café</h1>", "# Café"),
    "a file name for a title": ("<title>a1.htm</title>Ask", "Ask"),
    "XHTML": ('<title/><script src="a"/><p>Ask<br/>Go</p>', "Ask\n\nGo"),
    "lists": (
        "<ol start=3><li>a<ul><li>b</ul><li value=9>c</ol><ol type=i reversed><li>d<li>e</ol>",
        "3. a\n  - b\n9. c\n- ii. d\n- i. e",
    ),
    "code": ("<pre><div>if a:</div><div>  <b>go</b></div></pre>", "```\nif a:\n  go\n```"),
    "powers": ("10<sup>6</sup> on the 1<sup>st</sup>", "10⁶ on the 1st"),
    "old prices": ("<s>$5</s> $4", "(struck out: $5) $4"),
    "references": (
        '<h2>Tea<a href="#t">¶</a></h2>Hot.<sup><a href="#a">[1]</a></sup> Wet<a href="#b"><sup>2',
        "## Tea\n\nHot. Wet (note 2)",
    ),
    "bold lines": (
        '<p><b>FEES</b><p style="font-weight:700">In 2024<p>None.<p><b>Due: May</b><p>End',
        "## FEES\n\n### In 2024\n\nNone.\n\nDue: May\n\nEnd",
    ),
    "a wrapped sentence": (
        "Members of staff may take their leave<br>in May",
        "Members of staff may take their leave in May",
    ),
    "forms": (
        "Size<select><option>S<option selected>M</select><input value=Ann>"
        "<input type=password value=x><input type=hidden value=y>",
        "Size M Ann",
    ),
    "deep nesting": ("<div>" * 3000 + "Deep", "Deep"),
}
CLUTTER = [
    "<nav>Home</nav>",
    "<div role=navigation>Home</div>",
    '<div class="top-menu"><a href=/>Home</a> | <a href=/a>About</a></div>',
    "<footer><a href=/>Privacy</a></footer>",
    "<script>go()</script><style>p{}</style><template>x</template><!-- x -->",
    '<p hidden>x</p><p style="DISPLAY: none">x</p><p class="a hidden">x</p><dialog>x</dialog>',
    '<div id="cookie-banner">We use cookies.</div>',
    "<div class=consent>We use cookies. <button>Accept all of them now</button></div>",
    "<noscript>Switch on JavaScript</noscript><button>Copy</button>",
]
CONTENT = [
    "<ul class=menu><li>Kept soup, 4 euros</ul>",
    "<section id=cookies><h2>Cookies</h2>Kept for a year. <a href=/>More</a></section>",
    "<footer>Kept open until 5 <ul><li><a href=/>Home</a></ul></footer>",
    "<div role=tabpanel hidden>Kept</div>",
    "<button aria-controls=a>Why</button><p id=a hidden>Kept",
    '<p class="hidden md:block">Kept',
    '<div style="display:none"><main>Kept</main></div>',
    "<nav><a href=/>Never closed</a><h1>Title</h1><p>Kept",
    "<aside>Kept</aside>",
]
TABLES = {
    "spans in the header": (
        "<tr><th rowspan=2>Shop<th colspan=2>Sales<tr><th>2023<th>2024<tr><td>Ely<td>1<td>2",
        "| Shop | Sales 2023 | Sales 2024 |\n|---|---|---|\n| Ely | 1 | 2 |",
    ),
    "an unmarked header of two rows": (
        "<tr><td><td colspan=2>Sales<tr><td>Shop<td>In<td>Out<tr><td>Ely<td>yes<td>no",
        "| Shop | Sales In | Sales Out |\n|---|---|---|\n| Ely | yes | no |",
    ),
    "a wide header over data": (
        "<tr><td>Who<td colspan=2>Home<tr><td>Ann<td>Ely<td>UK<tr><td>Bo<td>Pau<td>FR",
        "| Who | Home | Home |\n|---|---|---|\n| Ann | Ely | UK |\n| Bo | Pau | FR |",
    ),
    "a tall cell": (
        "<tr><th>Town<th>Who<tr><td rowspan=0>Ely<td>Ann<tr><td>Bo",
        "| Town | Who |\n|---|---|\n| Ely | Ann |\n| Ely | Bo |",
    ),
    "a caption and a title row": (
        "<caption>Fees</caption><tr><th colspan=2>In euros<tr><th>A<th>B<tr><td>1<td>2",
        "Fees\n\nIn euros\n\n| A | B |\n|---|---|\n| 1 | 2 |",
    ),
    "accounts": (
        "<tr><td><td>&nbsp;<td colspan=2>2021<td><tr><td>Loss<td><td>$<td>(1,200<td>)"
        "<tr><td>Tax<td><td colspan=2>30<td>%<tr><td>Net<td><td><td>5<td>",
        "|  | 2021 |\n|---|---|\n| Loss | $(1,200) |\n| Tax | 30% |\n| Net | 5 |",
    ),
    "a column of currencies": (
        "<tr><th>Unit<th>Cost<tr><td>$<td>3",
        "| Unit | Cost |\n|---|---|\n| $ | 3 |",
    ),
    "labels and values": ("<tr><th>Born<td>Ely<tr><th>Job:<td>Cook", "Born: Ely\n\nJob: Cook"),
    "no header": ("<tr><td>Vans<td>4 years<tr><td>PCs<td>3 years", "Vans: 4 years\n\nPCs: 3 years"),
    "bullets": ("<tr><td>•<td>One<tr><td>•<td>Two", "- One\n- Two"),
    "layout": (
        "<tr><td colspan=2>Acme<tr><td>Side<td><h2>Fees</h2>"
        "<table><tr><th>A<th>B<tr><td>1<td>2</table>",
        "Acme\n\nSide\n\n## Fees\n\n| A | B |\n|---|---|\n| 1 | 2 |",
    ),
    "blocks in a cell": (
        "<tr><th>A<th>B<tr><td><ul><li>x<li>y</ul><td><table><tr><td>1<td>2</table>",
        "| A | B |\n|---|---|\n| x; y | 1 2 |",
    ),
}


@pytest.mark.parametrize(("source", "text"), STRUCTURE.values(), ids=STRUCTURE)
def test_a_page_keeps_its_structure(source, text):
    assert text_of("a.html", source) == text


@pytest.mark.parametrize("clutter", CLUTTER)
def test_what_surrounds_the_content_is_dropped(clutter):
    assert text_of("a.html", f"<p>Text</p>{clutter}") == "Text"


@pytest.mark.parametrize("content", CONTENT)
def test_content_that_resembles_clutter_is_kept(content):
    assert "Kept" in text_of("a.html", f"<p>Text</p>{content}")


def test_a_page_of_nothing_but_links_is_read():
    assert text_of("a.html", "<nav><a href=/>Reports</a></nav>") == "Reports"


@pytest.mark.parametrize(("rows", "text"), TABLES.values(), ids=TABLES)
def test_a_table_is_read_as_a_person_reads_it(rows, text):
    assert text_of("a.html", f"<table>{rows}</table>") == text


@pytest.mark.parametrize(
    ("declared", "saved"),
    [("koi8-r", "koi8-r"), ("windows-1251", "utf-16"), ("windows-1251", "utf-8")],
)
def test_a_page_is_read_in_the_encoding_that_it_has(declared, saved):
    source = f'<meta charset="{declared}"><p>Отпуск длится месяц'
    assert text_of("a.html", source.encode(saved)) == "Отпуск длится месяц"


def test_a_sparse_table_does_not_grow_with_the_square_of_its_size():
    source = f"<table><tr>{'<th>a' * 2000}{'<tr><td>b' * 2000}</table>"
    assert len(text_of("a.html", source)) < len(source)


SPAN = st.integers(0, 3)
CELL = st.tuples(st.sampled_from(["td", "th"]), SPAN, SPAN, st.sampled_from(["w", "", "$", "•"]))


@given(st.lists(st.lists(CELL, max_size=4), max_size=5))
def test_no_cell_is_lost_however_cells_are_merged(rows):
    source, words = "Start<table>", []
    for row in rows:
        source += "<tr>"
        for tag, across, down, text in row:
            if text == "w":
                words.append(text := f"w{len(words)}x")
            source += f"<{tag} colspan={across} rowspan={down}>{text}"
    text = text_of("a.html", source)

    assert [word for word in words if word not in text] == []
