from .multitask import train as train
