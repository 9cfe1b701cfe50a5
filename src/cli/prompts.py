"""A file of prompts: one on each line, or JSON Lines if its name ends in .jsonl or the like."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ..decoding.engine.prompts import encode_prompt
from ..decoding.interfaces import Prompt, Tokenizer


def read_prompts(path: Path, tokenizer: Tokenizer, chat: bool) -> Iterator[tuple[int, ...]]:
    """The ids of each. Blank lines are skipped, and a bad line is named by its number."""
    is_json = path.suffix.lower() in (".jsonl", ".ndjson", ".json")
    with path.open(encoding="utf-8-sig") as lines:
        try:
            for number, line in enumerate(lines, 1):
                if not line.strip():
                    continue
                try:
                    given = _from_json(line) if is_json else line.removesuffix("\n")
                    yield encode_prompt(tokenizer, as_prompt(tokenizer, given, chat))
                except (ValueError, RecursionError) as error:
                    raise ValueError(f"{path}, line {number}: {error}") from None
        except UnicodeError:
            raise ValueError(f"{path} is not UTF-8 text: save it as UTF-8") from None


def as_prompt(tokenizer: Tokenizer, given: str | list[Any], chat: bool) -> Prompt:
    """A text as it is, or as a user's message if `chat`. A list is a conversation."""
    if isinstance(given, str) and not chat:
        return given
    if not hasattr(tokenizer, "apply_chat_template"):
        what = "--chat needs" if isinstance(given, str) else "messages need"
        raise ValueError(f"{what} a chat model, and this one continues plain text")
    messages = [{"role": "user", "content": given}] if isinstance(given, str) else given
    prompt: Prompt = tokenizer.apply_chat_template(messages)
    return prompt


def _from_json(line: str) -> str | list[Any]:
    try:
        record = json.loads(line)
    except json.JSONDecodeError as error:
        raise ValueError(
            f"not JSON at column {error.pos + 1} ({error.msg}): write one object on each line"
        ) from None
    match record:
        case {"prompt": _, "messages": _}:
            raise ValueError('give "prompt" or "messages", not both')
        case {"prompt": str(text)}:
            return text
        case {"messages": list(messages)}:
            return messages
    raise ValueError('write {"prompt": "..."} or {"messages": [...]}')
