namespace Yoke;

/// <summary>The kind of a failure.</summary>
public enum Status
{
    /// <summary>None.</summary>
    Ok,
    /// <summary>The call is wrong, and no array was touched.</summary>
    Argument,
    /// <summary>No device matches, or none can run the kernel.</summary>
    NoDevice,
    /// <summary>A file cannot be read.</summary>
    File,
    /// <summary>The source has an error.</summary>
    Compile,
    /// <summary>The kernel would write outside an array.</summary>
    Bounds,
    /// <summary>Memory ran out.</summary>
    Memory,
    /// <summary>A device failed, and no other could take over.</summary>
    Device,
    /// <summary>The launch was cancelled.</summary>
    Cancelled,
    /// <summary>The process has forked.</summary>
    Forked,
    /// <summary>The kernel faulted on a device.</summary>
    Kernel,
    /// <summary>The launch's time limit has passed.</summary>
    Time,
}

/// <summary>A failure, whose message names the cause and the way out.</summary>
public class YokeException : Exception
{
    internal YokeException(Status status, string message, Exception? cause) : base(message, cause) => Status = status;

    /// <summary>Its kind.</summary>
    public Status Status { get; }
}

/// <summary>Source that does not compile.</summary>
public sealed class CompileException : YokeException
{
    internal CompileException(string log) : base(Status.Compile, log, null) { }

    /// <summary>What the compiler or the driver said, as <c>file:line:column: error: ...</c></summary>
    public string BuildLog => Message;
}
