"""Events in any order, with so few ids that they often meet."""

from hypothesis import strategies as st

import sagewire.stream as s

ids = st.sampled_from(["a", "b"])
texts = st.text(st.sampled_from('ab \n\r"é日🙂\u2028\u2029\x85\ud83d\x00'), max_size=4)
objects = st.dictionaries(st.sampled_from("xy"), texts | st.integers() | st.none(), max_size=2)
replays = st.none() | st.just(s.Replay("test", "top-secret"))

parts = st.one_of(
    st.builds(s.Start, ids),
    st.builds(s.Text, texts),
    st.builds(s.ComponentStart, ids, texts),
    st.builds(s.ComponentDelta, ids, texts),
    st.builds(s.ComponentDone, ids, objects),
    st.builds(s.ThinkingStart, ids),
    st.builds(s.ThinkingDelta, ids, texts),
    st.builds(s.ThinkingDone, ids, st.integers(0, 9), replays),
    st.builds(s.StepStart, ids, texts),
    st.builds(s.StepDone, ids, st.sampled_from(["done", "failed"]), st.integers(0, 9)),
    st.builds(s.ArtifactStart, ids, texts, texts),
    st.builds(s.ArtifactDelta, ids, texts),
    st.builds(s.ArtifactDone, ids),
    st.builds(s.Ask, ids, st.builds(s.TextAsk, texts)),
    st.builds(s.ToolCallStart, ids, texts),
    st.builds(s.ToolCallDelta, ids, texts),
    st.builds(s.ToolCallDone, ids, texts, objects, st.none(), replays),
)
endings = st.builds(s.Done, replay=replays) | st.builds(s.Error, texts)
streams = st.builds(
    lambda before, end, after: before + end + after,
    st.lists(parts, max_size=25),
    st.lists(endings, max_size=2),
    st.lists(parts, max_size=2),
)
