"""The info queries, by what they ask about and the type of their answer.

Generated from spec/queries.json by `python -m spec.generate`. Do not edit.
"""

from typing import Literal, TypeAlias

PlatformText: TypeAlias = Literal[0x900, 0x901, 0x902, 0x903, 0x904]
DeviceText: TypeAlias = Literal[0x102E, 0x102F, 0x103D, 0x102B, 0x102C, 0x102D, 0x1030]
DeviceNumber: TypeAlias = Literal[
    0x1001, 0x1000, 0x1002, 0x1003, 0x1004, 0x1006, 0x1007, 0x1008, 0x1009, 0x100A, 0x1036, 0x1037, 0x1038,
    0x1039, 0x103A, 0x100C, 0x100D, 0x1010, 0x100E, 0x100F, 0x1011, 0x1012, 0x1013, 0x1014, 0x1015, 0x1018,
    0x1017, 0x1019, 0x101B, 0x101C, 0x101D, 0x101E, 0x101F, 0x1020, 0x1021, 0x1022, 0x1023, 0x1025, 0x1029,
    0x102A, 0x1034, 0x103C, 0x100B, 0x103B,
]  # fmt: skip
DeviceBoolean: TypeAlias = Literal[0x1027, 0x1028, 0x1016, 0x1024, 0x1035, 0x1026]
DeviceNumbers: TypeAlias = Literal[0x1005]
DevicePlatform: TypeAlias = Literal[0x1031]
ContextNumber: TypeAlias = Literal[0x1083]
ContextDevices: TypeAlias = Literal[0x1081]
CommandQueueContext: TypeAlias = Literal[0x1090]
CommandQueueDevice: TypeAlias = Literal[0x1091]
CommandQueueNumber: TypeAlias = Literal[0x1093]
MemoryObjectNumber: TypeAlias = Literal[0x1100, 0x1101, 0x1102, 0x1108]
MemoryObjectContext: TypeAlias = Literal[0x1106]
MemoryObjectBuffer: TypeAlias = Literal[0x1107]
SamplerContext: TypeAlias = Literal[0x1151]
SamplerBoolean: TypeAlias = Literal[0x1152]
SamplerNumber: TypeAlias = Literal[0x1153, 0x1154]
ProgramContext: TypeAlias = Literal[0x1161]
ProgramNumber: TypeAlias = Literal[0x1162]
ProgramDevices: TypeAlias = Literal[0x1163]
ProgramText: TypeAlias = Literal[0x1164]
BuildNumber: TypeAlias = Literal[0x1181]
BuildText: TypeAlias = Literal[0x1182, 0x1183]
KernelText: TypeAlias = Literal[0x1190]
KernelNumber: TypeAlias = Literal[0x1191]
KernelContext: TypeAlias = Literal[0x1193]
KernelProgram: TypeAlias = Literal[0x1194]
WorkGroupNumber: TypeAlias = Literal[0x11B0, 0x11B2, 0x11B3, 0x11B4]
WorkGroupNumbers: TypeAlias = Literal[0x11B1]
EventCommandQueue: TypeAlias = Literal[0x11D0]
EventContext: TypeAlias = Literal[0x11D4]
EventNumber: TypeAlias = Literal[0x11D1, 0x11D3]
ProfilingNumber: TypeAlias = Literal[0x1280, 0x1281, 0x1282, 0x1283]
