"""The Perfetto export, as Google's protobuf library decodes it."""

from collections import defaultdict
from pathlib import Path
from types import SimpleNamespace


def export(trace):
    trace.furrow("export", trace.path, "--to=perfetto", "-o", "out.pftrace")
    return Path("out.pftrace")


def decode(schema, trace):
    """Pairs events as Perfetto does: on each track by time, innermost first."""
    decoded = schema.Trace.FromString(export(trace).read_bytes())
    size = decoded.ByteSize()
    decoded.DiscardUnknownFields()
    assert decoded.ByteSize() == size

    tracks, events, strings = {}, [], None
    for packet in decoded.packet:
        if packet.sequence_flags & 1:
            strings = defaultdict(dict)
        for table, entries in packet.interned_data.ListFields():
            strings[table.name] |= {entry.iid: entry.name for entry in entries}
        if packet.HasField("track_descriptor"):
            tracks[packet.track_descriptor.uuid] = packet.track_descriptor
        if packet.HasField("track_event"):
            events.append((packet.timestamp, packet.track_event, strings))

    slices, stacks, values = [], defaultdict(list), defaultdict(list)
    for time, event, strings in sorted(events, key=lambda entry: entry[0]):
        names = strings["debug_annotation_names"]
        args = {names[a.name_iid]: a.ListFields()[-1][1] for a in event.debug_annotations}
        if event.type == event.TYPE_COUNTER:
            track = tracks[event.track_uuid]
            assert track.HasField("counter")
            values[track.name].append(getattr(event, event.WhichOneof("value")))
            continue
        if event.type == event.TYPE_SLICE_END:
            ended = stacks[event.track_uuid].pop()
            ended.ns, ended.args = time - ended.start, ended.args | args
            continue
        slices.append(SimpleNamespace(start=time, ns=0, args=args, flows=list(event.flow_ids)))
        slices[-1].ends_flows = list(event.terminating_flow_ids)
        slices[-1].name = strings["event_names"][event.name_iid]
        slices[-1].domain = strings["event_categories"][event.category_iids[0]]
        slices[-1].track = tracks[event.track_uuid]
        if event.type == event.TYPE_SLICE_BEGIN:
            stacks[event.track_uuid].append(slices[-1])
    assert not any(stacks.values())
    return slices, tracks, values
