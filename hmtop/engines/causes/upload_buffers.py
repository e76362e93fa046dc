from hmtop.diagnosis.cures import Lower, Set
from hmtop.diagnosis.resizing import MORE_HEAP
from hmtop.diagnosis.rule import Frame, Rule
from hmtop.model.key import Key


def _on_disk(name: str, store: str) -> Set:
    return Set(Key(name, "name", scope="hadoop"), "Buffers them on disk.", "disk", when=store)


_CHUNK = Key("fs.gs.outputstream.upload.chunk.size", "int", "67108864", unit=1, scope="hadoop")


class UploadBuffers(Rule):
    """Each file that is being written to an object store has large buffers.

    Evidence: A stack in the output stream of S3, Azure or GCS.
    Cures: Buffer on disk, as with `fs.s3a.fast.upload.buffer=disk`, or keep fewer files open.
    """

    summary, advice = (
        "Blocks that wait for upload are buffered in memory.",
        "Or keep fewer files open at once.",
    )
    cures = (
        _on_disk("fs.s3a.fast.upload.buffer", r"\.s3a\."),
        _on_disk("fs.azure.data.blocks.buffer", "azurebfs"),
        Lower(
            _CHUNK, "Each open file has a buffer of this size.", factor=4, when=r"cloud\.hadoop|googleapis"
        ),
        MORE_HEAP,
    )
    _FRAMES = (
        r"fs\.s3a\.S3A(?:DataBlocks|FastOutputStream|BlockOutputStream)|AbfsOutputStream|fs\.store\.DataBlocks"
        r"|GoogleHadoop\w*OutputStream|MediaHttpUploader"
    )
    frames = (Frame(_FRAMES, shortages=("heap", "direct")),)
