using Yoke.Kernels;

namespace Yoke;

/// <summary>Marks a method as a kernel, so that the build checks it even if it cannot see the launch.</summary>
[AttributeUsage(AttributeTargets.Method)]
public sealed class KernelAttribute : Attribute
{
    /// <summary>As <see cref="Devices.CheckBounds"/>, for this kernel.</summary>
    public bool CheckBounds { get; set; } = true;
}

/// <summary>In a kernel, this work-item's ids.</summary>
public static class Item
{
    /// <summary>Along the first dimension.</summary>
    public static int X => (int)HostItem.Current.Item.X;

    /// <summary>Along the second dimension.</summary>
    public static int Y => (int)HostItem.Current.Item.Y;

    /// <summary>Along the third dimension.</summary>
    public static int Z => (int)HostItem.Current.Item.Z;
}

/// <summary>In a kernel, how many work-items the launch has.</summary>
public static class Items
{
    /// <summary>Along the first dimension.</summary>
    public static int X => (int)HostItem.Current.Items.X;

    /// <summary>Along the second dimension.</summary>
    public static int Y => (int)HostItem.Current.Items.Y;

    /// <summary>Along the third dimension.</summary>
    public static int Z => (int)HostItem.Current.Items.Z;
}

/// <summary>In a kernel, this work-item's ids within its group.</summary>
public static class LocalItem
{
    /// <summary>Along the first dimension.</summary>
    public static int X => (int)HostItem.Current.LocalItem.X;

    /// <summary>Along the second dimension.</summary>
    public static int Y => (int)HostItem.Current.LocalItem.Y;

    /// <summary>Along the third dimension.</summary>
    public static int Z => (int)HostItem.Current.LocalItem.Z;
}

/// <summary>In a kernel, how many work-items a group has.</summary>
public static class LocalItems
{
    /// <summary>Along the first dimension.</summary>
    public static int X => (int)HostItem.Current.LocalItems.X;

    /// <summary>Along the second dimension.</summary>
    public static int Y => (int)HostItem.Current.LocalItems.Y;

    /// <summary>Along the third dimension.</summary>
    public static int Z => (int)HostItem.Current.LocalItems.Z;
}

/// <summary>In a kernel, how many groups the launch has.</summary>
public static class WorkGroups
{
    /// <summary>Along the first dimension.</summary>
    public static int X => (int)HostItem.Current.Groups.X;

    /// <summary>Along the second dimension.</summary>
    public static int Y => (int)HostItem.Current.Groups.Y;

    /// <summary>Along the third dimension.</summary>
    public static int Z => (int)HostItem.Current.Groups.Z;
}

/// <summary>In a kernel, this work-item's group: its ids, its memory and its barrier.</summary>
public static class WorkGroup
{
    /// <summary>Along the first dimension.</summary>
    public static int X => (int)HostItem.Current.Group.X;

    /// <summary>Along the second dimension.</summary>
    public static int Y => (int)HostItem.Current.Group.Y;

    /// <summary>Along the third dimension.</summary>
    public static int Z => (int)HostItem.Current.Group.Z;

    /// <summary>
    /// An array that the group's items share. Its length is a constant, and it starts with any values.
    /// </summary>
    public static T[] Memory<T>(int length) where T : unmanaged => HostItem.Current.Memory<T>(length);

    /// <summary>Waits for all items of the group, and then sees what they have written. All must reach it.</summary>
    public static void Barrier() => HostItem.Current.Barrier();
}
