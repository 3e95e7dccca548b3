"""h2's state machine, with the graceful shutdown and bounds that it lacks, and without two of its costs."""

from typing import Any

import hpack
from h2 import events
from h2.config import H2Configuration
from h2.connection import H2Connection
from h2.settings import SettingCodes, Settings
from hyperframe.frame import DataFrame, Frame, GoAwayFrame, SettingsFrame

from proxy_addons.engine.http1 import MAX_HEAD

MOST_STREAMS = 256
"""At once, on one connection."""
CONNECTION_WINDOW = 1 << 30
"""So wide that only each stream's own window holds data back, and no stream waits for another."""

_HEEDED = {SettingCodes.MAX_CONCURRENT_STREAMS, SettingCodes.INITIAL_WINDOW_SIZE, SettingCodes.MAX_FRAME_SIZE}
_TABLE_SIZE = 4096


class _PlainEncoder(hpack.Encoder):
    def encode(self, headers: Any, huffman: bool = False) -> bytes:
        """Huffman coding in Python takes longer than the bytes that it saves."""
        return super().encode(headers, huffman)


class Protocol(H2Connection):
    MAX_CLOSED_STREAMS = 8 * MOST_STREAMS

    def __init__(self, *, client_side: bool) -> None:
        # `http2_heads` checks the headers, so that a bad one ends its stream and not the connection.
        unchecked = (
            f"{what}_{way}_headers" for what in ("validate", "normalize") for way in ("inbound", "outbound")
        )
        super().__init__(H2Configuration(client_side, **dict.fromkeys(unchecked, False)))  # type: ignore[arg-type]
        limits = {
            SettingCodes.MAX_CONCURRENT_STREAMS: MOST_STREAMS,
            SettingCodes.MAX_HEADER_LIST_SIZE: MAX_HEAD,
            SettingCodes.ENABLE_PUSH: 0,
        }
        self.local_settings = Settings(client_side, limits)
        self.encoder, self.decoder.max_header_list_size = _PlainEncoder(), MAX_HEAD
        self.initiate_connection()
        self.increment_flow_control_window(CONNECTION_WINDOW)
        # A client may open more before it has read the limit. Those are refused one by one.
        self.local_settings.max_concurrent_streams = 4 * MOST_STREAMS
        self.local_settings.acknowledge()

    @property
    def unparsed(self) -> int:
        frames = self.incoming_buffer
        return len(frames._data) + sum(len(frame.data) for frame in frames._headers_buffer)

    def go_away(self, code: int = 0) -> None:
        """Unlike `close_connection`, this lets the open streams finish."""
        self._prepare_for_sending([GoAwayFrame(0, self.highest_inbound_stream_id, code)])

    def _receive_goaway_frame(self, frame: GoAwayFrame) -> tuple[list[Frame], list[events.Event]]:
        event = events.ConnectionTerminated()
        event.last_stream_id = frame.last_stream_id
        return [], [event]

    def _receive_settings_frame(self, frame: SettingsFrame) -> tuple[list[Frame], list[events.Event]]:
        """h2 would keep every unknown setting, and as large a table of sent headers as the peer allows."""
        frame.settings = {
            code: value
            for code, value in frame.settings.items()
            if code in _HEEDED or (code == SettingCodes.HEADER_TABLE_SIZE and value <= _TABLE_SIZE)
        }
        return super()._receive_settings_frame(frame)

    def _receive_frame(self, frame: Frame) -> list[events.Event]:
        """h2 spells every frame out in hex for a log that nobody keeps."""
        if not isinstance(frame, DataFrame):
            return super()._receive_frame(frame)
        replies, received = self._receive_data_frame(frame)
        self._prepare_for_sending(replies)
        return received
