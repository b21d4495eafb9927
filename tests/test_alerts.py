from streamlit.testing.v1 import AppTest


def test_an_error_on_any_page_advises_no_flag():
    def script():
        from s3e_core.dashboard.frame import alerts
        from s3e_core.settings import Settings

        with alerts():
            Settings(samples=10**9)

    (error,) = AppTest.from_function(script, default_timeout=120).run().error
    assert "number of draws" in error.value
    assert "samples" not in error.value
