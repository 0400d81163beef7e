// Draws the Mandelbrot set in text, from a kept array and an asynchronous launch.
open Yoke

let source = """
    kernel void mandelbrot(global int *steps, int most) {
        int x = get_global_id(0), y = get_global_id(1), w = get_global_size(0), h = get_global_size(1), n = 0;
        float2 c = (float2)(3.0f * x / w - 2.1f, 2.4f * y / h - 1.2f), z = 0;
        for (; n < most && dot(z, z) < 4; n++) z = (float2)(z.x * z.x - z.y * z.y, 2 * z.x * z.y) + c;
        steps[y * w + x] = n;
    }"""

let width, height, most = 72, 24, 200

let draw () =
    task {
        use devices = Devices.Open()
        use program = devices.Compile source
        use steps = devices.CreateArray<int>(width * height)
        let! report = program.RunAsync("mandelbrot", WorkItems(width, height), steps, most)

        for row in steps.ToArray() |> Array.chunkBySize width do
            printfn "%s" (System.String [| for n in row -> if n = most then '#' else " .:-=+*"[min (n / 3) 6] |])

        for device in report.Devices |> Seq.filter (fun device -> device.Items > 0) do
            printfn $"{device.Items} pixels on {device.Name}"
    }

draw().GetAwaiter().GetResult()
