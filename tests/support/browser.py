import shutil

QUIET = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
]


def chromium():
    return next(
        filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None
    )


def launch(playwright):
    return playwright.chromium.launch(executable_path=chromium(), args=QUIET)


def ask(page, question):
    page.get_by_label("Your message").fill(question)
    page.keyboard.press("Enter")


def widget_in(page, place=-1):
    return page.locator(".widget iframe").nth(place).content_frame.locator("iframe").content_frame
