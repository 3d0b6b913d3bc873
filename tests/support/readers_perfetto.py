"""The Perfetto export, as Google's protobuf library decodes it."""

from collections import defaultdict
from pathlib import Path
from types import SimpleNamespace


def export(trace, *options):
    trace.furrow("export", trace.path, "--to=perfetto", "-o", "out.pftrace", *options)
    return Path("out.pftrace")


def packets_of(schema, trace, *options):
    """Each with the tables that its sequence has interned."""
    decoded = schema.Trace.FromString(export(trace, *options).read_bytes())
    size = decoded.ByteSize()
    decoded.DiscardUnknownFields()
    assert decoded.ByteSize() == size

    tables = None
    for packet in decoded.packet:
        if packet.sequence_flags & 1:
            tables = defaultdict(dict)
        for table, entries in packet.interned_data.ListFields():
            tables[table.name] |= {entry.iid: getattr(entry, "name", entry) for entry in entries}
        yield packet, tables


def stack_of(message, tables):
    """Function, module, file and line, from the outermost frame."""
    if not message.callstack_iid:
        return []
    frames = map(tables["frames"].get, tables["callstacks"][message.callstack_iid].frame_ids)
    return [
        (
            tables["function_names"][frame.function_name_id],
            tables["mapping_paths"][tables["mappings"][frame.mapping_id].path_string_ids[0]],
            tables["source_paths"].get(frame.source_path_iid),
            frame.line_number,
        )
        for frame in frames
    ]


def decode_samples(schema, trace, *options):
    return [
        SimpleNamespace(pid=sample.pid, tid=sample.tid, stack=stack_of(sample, tables))
        for packet, tables in packets_of(schema, trace, *options)
        if packet.HasField("perf_sample")
        for sample in [packet.perf_sample]
    ]


def decode(schema, trace, states=False):
    """Pairs events as Perfetto does: on each track by time, innermost first.

    The slices are either those of events or those of threads' states.
    """
    tracks, events = {}, []
    for packet, strings in packets_of(schema, trace):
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
        slices[-1].stack = stack_of(event, strings)
        if event.type == event.TYPE_SLICE_BEGIN:
            stacks[event.track_uuid].append(slices[-1])
    assert not any(stacks.values())
    return [each for each in slices if (each.domain == "state") == states], tracks, values
