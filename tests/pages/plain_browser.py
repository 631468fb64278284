"""Reads a page, follows its links and sends its forms, as a browser with no script does."""

from dataclasses import dataclass, field
from html.parser import HTMLParser
from urllib.parse import urljoin

from talekeeper.server.pages.views import ROUTERS


def views_of_a_campaign(method):
    """The last part of each of a campaign's addresses that takes this method."""
    routes = [route for router in ROUTERS for route in router.routes if method in route.methods]
    return {route.path.rpartition("/")[2] for route in routes if route.path.startswith("/c/")}


@dataclass
class Form:
    action: str
    method: str
    fields: dict = field(default_factory=dict)
    buttons: dict = field(default_factory=dict)


class Page(HTMLParser):
    @staticmethod
    def at(client, address, **query):
        return Page(client, client.get(address, params=query or None))

    def __init__(self, client, response):
        super().__init__()
        self.client, self.response = client, response
        self.status, self.url = response.status_code, str(response.url)
        self.elements, self.links, self.forms = [], [], []
        self._words, self._open = [], {}
        self.feed(response.text)
        self.text = " ".join("".join(self._words).split())

    def __contains__(self, text):
        return text in self.text

    def follow(self, label):
        return Page.at(self.client, next(url for text, url in self.links if label in text))

    def press(self, label, **typed):
        form = next(form for form in self.forms if label in form.buttons)
        fields = {**form.fields, **form.buttons[label], **typed}
        sent = {k: v.replace("\n", "\r\n") if isinstance(v, str) else v for k, v in fields.items()}
        if form.method == "get":
            return Page.at(self.client, form.action, **sent)
        headers = {"Referer": self.url, "Sec-Fetch-Site": "same-origin"}
        return Page(self.client, self.client.post(form.action, data=sent, headers=headers))

    def offers(self, label):
        return any(label in form.buttons for form in self.forms)

    def handle_starttag(self, tag, attributes):
        given = dict(attributes)
        self.elements.append((tag, given))
        self._open[tag] = (given, len(self._words))
        if tag == "form":
            self.forms.append(Form(urljoin(self.url, given["action"]), given.get("method", "get")))
        elif tag == "input" and given.get("type") not in ("checkbox", "file"):
            self.forms[-1].fields[given["name"]] = given.get("value", "")

    def handle_data(self, data):
        self._words.append(data)

    def handle_endtag(self, tag):
        given, start = self._open.pop(tag, ({}, 0))
        if tag == "a":
            self.links.append(("".join(self._words[start:]), urljoin(self.url, given["href"])))
        elif tag == "textarea":
            self.forms[-1].fields[given["name"]] = "".join(self._words[start:]).removeprefix("\n")
        elif tag == "button" and "form" in self._open:
            value = {given["name"]: given["value"]} if "name" in given else {}
            self.forms[-1].buttons["".join(self._words[start:])] = value


def every_page(client, start):
    """Each page that links lead to from some addresses, without changing viewer or branch."""
    pages, waiting = {}, [str(client.base_url.join(each)) for each in start]
    while waiting:
        if (address := waiting.pop(0)) not in pages:
            pages[address] = page = Page.at(client, address)
            links = (url.partition("#")[0] for _, url in page.links)
            own = (url for url in links if url.startswith(str(client.base_url.join("/"))))
            waiting += [url for url in own if not _is_a_detour(url, address)]
    return list(pages.values())


def _is_a_detour(url, source):
    is_both_filters = "category=" in url and "status=" in url
    return is_both_filters or any(part in url and part not in source for part in ("as=", "branch="))
