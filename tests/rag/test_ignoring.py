import subprocess

from hypothesis import given, settings
from hypothesis import strategies as st

from sagewire.rag.folders import survey

FILES = ["a.md", "b.txt", "d/a.md", "d/b.txt", "d/e/a.md", "d/e/d/b.txt", "e/b.txt"]
SHAPES = [
    "*",
    "*/",
    "*.md",
    "b.txt",
    "/b.txt",
    "d",
    "d/",
    "/d/",
    "/e",
    "d/*",
    "d/**",
    "**/e/",
    "d/e",
]
rules = st.lists(st.tuples(st.sampled_from(["", "!"]), st.sampled_from(SHAPES)).map("".join))


@settings(max_examples=200)
@given(top=rules, inner=rules)
def test_a_survey_leaves_out_what_git_does(tmp_path_factory, top, inner):
    root = tmp_path_factory.getbasetemp() / "ignoring"
    if not root.exists():
        subprocess.run(["git", "init", "--quiet", root], check=True)
        for name in FILES:
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            (root / name).touch()
    (root / ".gitignore").write_text("\n".join(top))
    (root / "d/.gitignore").write_text("\n".join(inner))

    listing = ["git", "ls-files", "--others", "--exclude-per-directory=.gitignore"]
    kept = set(subprocess.check_output(listing, cwd=root, text=True).split()) & set(FILES)
    assert {file.name for file in survey([str(root)]).files.values()} == kept
