using Yoke.Interop;

namespace Yoke;

/// <summary>One device's part in a launch.</summary>
/// <param name="Id">What it ran as, such as "cpu:0".</param>
/// <param name="Name">Its model.</param>
/// <param name="Items">The work-items that it ran.</param>
/// <param name="Chunks">In how many pieces.</param>
/// <param name="BytesUp">Sent to it.</param>
/// <param name="BytesDown">Fetched from it.</param>
/// <param name="PeakBytes">Of its memory.</param>
/// <param name="Busy">How long it worked.</param>
/// <param name="IsLost">Whether it was dropped.</param>
/// <param name="WhyIdle">Why it did no work, or stopped.</param>
/// <param name="WhyStandIn">Why an OpenCL driver stood in for Yoke's own.</param>
public sealed record DeviceReport(string Id, string Name, long Items, long Chunks, long BytesUp, long BytesDown,
    long PeakBytes,
    TimeSpan Busy, bool IsLost, string? WhyIdle, string? WhyStandIn);

/// <summary>How a launch went.</summary>
/// <param name="Elapsed">From its first chunk to its end.</param>
/// <param name="Waited">Before that: for earlier launches, and for devices to start and compile.</param>
/// <param name="WhyWhole">Why it could not be split, with file and line.</param>
/// <param name="Warning">Such as a read past an array's end.</param>
/// <param name="Devices">In the order of the program's devices.</param>
/// <param name="Classes">How each array parameter was split: "window", "shared", "merged", "reduced" or "whole".</param>
public sealed record Report(TimeSpan Elapsed, TimeSpan Waited, string? WhyWhole, string? Warning,
    IReadOnlyList<DeviceReport> Devices,
    IReadOnlyDictionary<string, string> Classes)
{
    /// <summary>Spent finding what the launch touches; zero if that was known already.</summary>
    public TimeSpan Analysis { get; init; }

    /// <summary>Which steps ran as one chain, and why others did not: a line for each.</summary>
    public string? Chains { get; init; }

    /// <summary>The blocking launch that this thread ran last.</summary>
    public static unsafe Report? Last =>
        Native.yoke_last_report() is var native && native != null ? Copy(*native) : null;

    private static unsafe Report Copy(yoke_report report) => new(
        TimeSpan.FromSeconds(report.seconds), TimeSpan.FromSeconds(report.waited_seconds),
        Native.Text(report.why_whole), Native.Text(report.warning),
        [.. Enumerable.Range(0, report.device_count).Select(i => Copy(*report.devices[i]))],
        Enumerable.Range(0, report.param_count).ToDictionary(
            i => Native.Text(report.@params[i]->name)!, i => Native.Text(report.@params[i]->class_name)!))
    { Analysis = TimeSpan.FromSeconds(report.analysis_seconds), Chains = Native.Text(report.chains) };

    private static unsafe DeviceReport Copy(yoke_device_report device) => new(
        Native.Text(device.id)!, Native.Text(device.name)!, device.items, device.chunks, device.bytes_up,
            device.bytes_down,
        device.peak_bytes, TimeSpan.FromSeconds(device.busy_seconds), device.lost != 0,
        Native.Text(device.why_idle), Native.Text(device.why_stand_in));
}
