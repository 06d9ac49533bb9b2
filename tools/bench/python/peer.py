"""Times PyTorch or CuPy for the benchmark. A request and its answer are each one line of JSON."""
import importlib
import json
import sys
import time


def serve(library):
    xp = importlib.import_module(library)
    if library == "torch":
        device = xp.cuda.get_device_name()
        start, end = (xp.cuda.Event(enable_timing=True) for _ in range(2))
        milliseconds = lambda: start.elapsed_time(end)
    else:
        device = xp.cuda.runtime.getDeviceProperties(0)["name"].decode()
        start, end = xp.cuda.Event(), xp.cuda.Event()
        milliseconds = lambda: xp.cuda.get_elapsed_time(start, end)
    print(json.dumps({"device": device}), flush=True)

    names = {"xp": xp}
    for line in sys.stdin:
        request = json.loads(line)
        exec(request.get("setup", ""), names)
        run = eval("lambda: " + request["expression"], names)
        if not request.get("hostOnly"):
            for _ in range(request["repetitions"] // 4 + 1):
                run()
        start.record()
        began = time.perf_counter()
        for _ in range(request["repetitions"]):
            run()
        host_seconds = time.perf_counter() - began
        end.record()
        end.synchronize()
        print(json.dumps({"seconds": host_seconds if request.get("hostOnly") else milliseconds() / 1000}), flush=True)


try:
    serve(sys.argv[1])
except Exception as error:
    print(json.dumps({"error": repr(error)}), flush=True)
