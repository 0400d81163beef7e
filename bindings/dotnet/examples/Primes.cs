// Counts primes by trial division, with progress, and then does the same with Parallel.For. Usage: Primes [LIMIT]
using System.Diagnostics;
using Yoke;

const string source = """
    kernel void mark_primes(global uchar *is_prime) {
        uint n = get_global_id(0), root = sqrt((float)n);
        bool prime = n == 2 || (n > 2 && n % 2);
        for (uint d = 3; prime && d <= root; d += 2) prime = n % d;
        is_prime[get_global_id(0)] = prime;
    }
    """;

int limit = args.Length > 0 && int.TryParse(args[0], out int given) ? given : 10_000_000;
bool[] fromYoke = new bool[limit], fromLoop = new bool[limit];
using var devices = Devices.Open();
using var program = devices.Compile(source);
program.Build();

using var stop = new CancellationTokenSource();
Console.CancelKeyPress += (_, key) => { key.Cancel = true; stop.Cancel(); };
var progress = Console.IsErrorRedirected ? null : new Progress<double>(done => Console.Error.Write($"\r{done:P0} "));
var clock = Stopwatch.StartNew();
try
{
    var report = await program.RunAsync(new Launch("mark_primes", limit, fromYoke), progress, stop.Token);
    clock.Stop();
    foreach (var device in report.Devices)
    {
        Console.WriteLine($"{(double)device.Items / limit,7:P1} on {device.Name}");
    }
    var inYoke = clock.Elapsed;
    clock.Restart();
    Parallel.For(0, limit, new() { CancellationToken = stop.Token }, n => fromLoop[n] = IsPrime((uint)n));
    Console.WriteLine($"Yoke took {inYoke.TotalSeconds:F3} s, and Parallel.For {clock.Elapsed.TotalSeconds:F3} s.");
}
catch (OperationCanceledException)
{
    return 130;
}
Console.WriteLine($"{fromYoke.Count(prime => prime)} primes below {limit}");
return fromYoke.SequenceEqual(fromLoop) ? 0 : 1;

static bool IsPrime(uint n)
{
    bool prime = n == 2 || (n > 2 && n % 2 != 0);
    for (uint d = 3, root = (uint)MathF.Sqrt(n); prime && d <= root; d += 2)
    {
        prime = n % d != 0;
    }
    return prime;
}
