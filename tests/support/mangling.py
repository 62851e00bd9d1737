"""A strategy for fuzzing parsers: a good message, spoilt in a few places."""

from hypothesis import strategies as st


@st.composite
def mangled(draw, *samples):
    content = draw(st.sampled_from(samples))
    for _ in range(draw(st.integers(0, 3))):
        at = draw(st.integers(0, len(content)))
        inserted = draw(st.binary(max_size=3) | st.sampled_from([b"\r\n", b"\n", b"@", b" ", b":", b"\0", b"#", b"\\"]))
        content = content[:at] + inserted + content[at + draw(st.integers(0, 3)) :]
    return content
