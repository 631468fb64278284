import openai
from real_model import NAME, real_model  # noqa: F401

import talekeeper as tk


def test_a_streamed_chat_goes_through_to_a_real_model(real_model, serve, library):  # noqa: F811
    campaign = library.open("ashfall")
    campaign.add(tk.GM, "The cellar key is under the third beehive.")
    url = f"{serve(upstream=real_model).base_url}/c/ashfall/v1"
    asked = [{"role": "user", "content": "Where is the cellar key?"}]

    with openai.OpenAI(base_url=url, api_key="none") as client:
        options = {"model": NAME, "max_tokens": 16, "temperature": 0, "stream": True}
        chunks = client.chat.completions.create(messages=asked, **options)
        parts = [choice.delta.content or "" for chunk in chunks for choice in chunk.choices]

    reply = campaign.turns(tk.GM)[-1]
    assert len(parts) > 2
    assert reply.text == "".join(parts).strip()
    assert "third beehive" in campaign.given(reply.id).text
