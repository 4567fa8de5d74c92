"""Finding a device, the remedies for PoCL's wheel, and `webcl info`."""

import json
import sys
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pyopencl
import pytest

import webcl
from tests.core.programs import SETUP
from tests.processes import command_for, output_of, run
from webcl._driver import discover, discovery, pocl, resources

WEBCL = [sys.executable, "-m", "webcl"]


def number_of(wanted, what):
    found = [str(facts.number) for facts in discover() if wanted(facts)]
    return found[0] if found else pytest.skip(f"there is no {what}")


def test_info_runs_a_kernel_on_every_device():
    listed = json.loads(run([*WEBCL, "info", "--json"]).stdout)["devices"]
    devices = [device for platform in webcl.getPlatforms() for device in platform.getDevices()]
    assert [(entry["name"], entry["extensions"], entry["works"]) for entry in listed] == [
        (device.getInfo(webcl.DEVICE_NAME), device.getSupportedExtensions(), True) for device in devices
    ]
    assert "ran correctly" in run([*WEBCL, "info"]).stdout


@pytest.mark.skipif(sys.platform != "linux", reason="hiding the drivers needs Linux's ICD loader")
def test_with_no_driver_we_say_what_to_install(tmp_path):
    hidden = {"OCL_ICD_VENDORS": str(tmp_path / "none.so"), "OCL_ICD_FILENAMES": None}
    result = run([*WEBCL, "info", "--json"], **hidden)
    assert (result.returncode, json.loads(result.stdout)["devices"]) == (1, [])
    assert "apt-get install pocl-opencl-icd" in result.stderr
    result = run(
        command_for("import webcl; assert webcl.getPlatforms() == []; webcl.createContext()"), **hidden
    )
    assert "DEVICE_NOT_FOUND" in result.stderr and "apt-get install" in result.stderr


@pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's ICD loader")
def test_a_driver_that_is_registered_twice_is_listed_once():
    if not (wheel := next(Path(pyopencl.__file__).parent.glob(".libs/libpocl*"), None)):
        pytest.skip("there is no built-in PoCL")
    listed = output_of(
        "from webcl._driver import discover; print(len(discover()))", OCL_ICD_FILENAMES=f"{wheel}:{wheel}"
    )
    assert listed == output_of(
        "from webcl._driver import discover; print(len(discover()))", OCL_ICD_FILENAMES=None
    )


@pytest.mark.parametrize(
    ("answers", "message"),
    [
        (("OpenCL C 1.1 ", "FULL_PROFILE", ""), "lacks OpenCL C 1.2"),
        (("OpenCL C 1.2", "EMBEDDED_PROFILE", "cl_khr_fp16"), "lacks 64-bit integers"),
    ],
)
def test_a_device_that_lacks_what_we_need_is_refused_by_name(answers, message):
    device = type(webcl.WebCL)().getPlatforms()[0].getDevices()[0]
    device._state.facts = device._state.facts._replace(lacks=discovery._lacks(*answers))
    with pytest.raises(webcl.WebCLException, match=f"DEVICE_NOT_AVAILABLE.*{message}"):
        webcl.createContext(device)


def test_a_buffer_that_takes_several_fills_is_zero_throughout(monkeypatch):
    monkeypatch.setattr(resources, "_LARGEST_FILL", 1 << 17)
    context, seen = webcl.createContext(), np.ones(300_008, np.uint8)
    context.createBuffer(webcl.MEM_READ_WRITE, seen.size, seen).release()  # The next may get its memory.
    context.createCommandQueue().enqueueReadBuffer(
        context.createBuffer(webcl.MEM_READ_WRITE, seen.size), True, 0, seen.size, seen
    )
    assert not seen.any()


def test_webcl_device_shows_one_device(monkeypatch):
    last = discover()[-1]
    for choice in (str(last.number), last.name[1:].upper()):
        monkeypatch.setenv("WEBCL_DEVICE", choice)
        [platform] = type(webcl.WebCL)().getPlatforms()
        assert [device.getInfo(webcl.DEVICE_NAME) for device in platform.getDevices()] == [last.name]
    monkeypatch.setenv("WEBCL_DEVICE", "abacus")
    with pytest.raises(webcl.WebCLException, match=r"DEVICE_NOT_FOUND: WEBCL_DEVICE is 'abacus'.* 0: "):
        type(webcl.WebCL)().createContext()


def test_a_cpu_can_pose_as_a_gpu(monkeypatch):
    monkeypatch.setenv(
        "WEBCL_DEVICE", number_of(lambda facts: facts.type == webcl.DEVICE_TYPE_CPU, "CPU device")
    )
    monkeypatch.delenv("WEBCL_CPU_AS_GPU", raising=False)
    with pytest.raises(webcl.WebCLException, match=r"DEVICE_NOT_FOUND.*WEBCL_CPU_AS_GPU=1"):
        type(webcl.WebCL)().createContext(webcl.DEVICE_TYPE_GPU)
    monkeypatch.setenv("WEBCL_CPU_AS_GPU", "1")
    [device] = type(webcl.WebCL)().createContext(webcl.DEVICE_TYPE_GPU).getInfo(webcl.CONTEXT_DEVICES)
    assert device.getInfo(webcl.DEVICE_TYPE) == webcl.DEVICE_TYPE_GPU
    program = type(webcl.WebCL)().createContext().createProgram("kernel void one(global int* a) { *a = 1; }")
    program.build()
    assert program.createKernel("one").getWorkGroupInfo(None, webcl.KERNEL_WORK_GROUP_SIZE) == 256
    assert device.getInfo(webcl.DEVICE_MAX_WORK_ITEM_SIZES) == [256] * 3
    assert device.getInfo(webcl.DEVICE_MAX_WORK_GROUP_SIZE) == 256
    assert device.getInfo(webcl.DEVICE_PREFERRED_VECTOR_WIDTH_CHAR) == 1
    kernel, context = program.createKernel("one"), program.getInfo(webcl.PROGRAM_CONTEXT)
    kernel.setArg(0, context.createBuffer(webcl.MEM_READ_WRITE, 4))
    context.createCommandQueue().enqueueNDRangeKernel(kernel, 1, None, [512], [512])


def test_a_missing_linker_is_an_error_before_the_launch(tmp_path):
    attempt = """
        path, os.environ["PATH"] = os.environ["PATH"], os.environ["EMPTY"]
        try:
            launch()
        except WebCLException as error:
            print(error)
        os.environ["PATH"] = path
        launch()
        print(first())
        """
    device = number_of(lambda facts: facts.links_kernels, "PoCL CPU device")
    message, result = output_of(SETUP, attempt, EMPTY=str(tmp_path), WEBCL_DEVICE=device).splitlines()
    assert (
        message.startswith("COMPILER_NOT_AVAILABLE")
        and "lacks ld" in message
        and "apt-get install" in message
    )
    assert result == "1"


def test_with_no_path_a_launch_works():
    device = number_of(lambda facts: facts.links_kernels, "PoCL CPU device")
    attempt = "print(error_of(launch) or first())"
    printed = output_of(SETUP, attempt, PATH=None, POCL_KERNEL_CACHE="0", WEBCL_DEVICE=device)
    assert printed == "1"


def run_on_a_processor_called(name, script, folder, remedied=True):
    device = number_of(lambda facts: pocl.is_wheel(facts.platform), "PoCL wheel")
    disguise = f"""
        import ctypes, pyopencl
        from webcl._driver import pocl
        name = ctypes.create_string_buffer(b"{name}")
        [platform] = filter(pocl.is_wheel, pyopencl.get_platforms())
        ctypes.c_void_p.from_address(platform.get_devices()[0].int_ptr + 640).value = ctypes.addressof(name)
        """
    control = "" if remedied else "pocl.name_unknown_cpu = lambda device: None"
    return run(command_for(disguise, control, SETUP, script), WEBCL_DEVICE=device, POCL_CACHE_DIR=str(folder))


@pytest.mark.parametrize("remedied", [True, False])
def test_the_wheel_works_on_a_processor_that_its_llvm_does_not_know(tmp_path, remedied):
    result = run_on_a_processor_called("generic", "launch(); print(first())", tmp_path, remedied)
    assert (result.stdout == "1\n") if remedied else ("unknown target CPU 'generic'" in result.stderr)


def test_the_wheel_passes_wide_vectors_on_a_processor_that_its_llvm_takes_for_an_older_one(tmp_path):
    if sys.platform != "linux" or "avx512f" not in Path("/proc/cpuinfo").read_text().split():
        pytest.skip("needs Linux and a processor with AVX-512")
    script = """
        import numpy
        from tests.language import public
        values = numpy.zeros(16, numpy.float32)
        public.run(public.build("kernel void k(global float16 *a) { *a = cos(*a); }"), "k", values)
        print(values.sum())
        """
    assert run_on_a_processor_called("znver3", script, tmp_path).stdout == "16.0\n"


def test_the_cache_folder_need_not_be_writable(tmp_path):
    (tmp_path / "file").touch()
    assert (
        output_of(SETUP, "launch(); print(first())", XDG_CACHE_HOME=str(tmp_path / "file" / "cache")) == "1"
    )


def test_importing_loads_nothing_heavy_or_optional():
    modules = output_of("import sys, webcl, webcl.strict, webcl.clu; print(*sys.modules)").split()
    assert {"clang", "PIL", "moderngl", "glfw"}.isdisjoint(modules)


def test_memory_is_zeroed_without_a_fill_where_fills_are_faulty(monkeypatch):
    apple = SimpleNamespace(devices=[SimpleNamespace(platform=SimpleNamespace(name="Apple"))])
    monkeypatch.setattr(resources, "_fills", lambda _, size, fills=resources._fills: fills(apple, size))
    monkeypatch.delattr(resources.raw, "_enqueue_fill_buffer")
    context, found = webcl.createContext(), np.ones(1 << 20, np.uint8)
    buffer = context.createBuffer(webcl.MEM_READ_WRITE, found.size)
    context.createCommandQueue().enqueueReadBuffer(buffer, True, 0, found.size, found)
    assert not found.any()
