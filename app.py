"""Navigation only. Start the dashboard with `s3e`, which sets the server's options."""

import streamlit as st

from s3e_core.dashboard.frame import PAGES


def start() -> None:
    st.switch_page("pages/home.py", query_params=st.query_params.to_dict())


# Each page draws the menu itself: a deep link to a fresh server skips this file.
pages = [st.Page(f"pages/{name}.py", title=title) for name, (_, title, _) in PAGES.items()]
st.navigation([st.Page(start, default=True), *pages], position="hidden").run()
