// Gives the module its one method. Text goes through the heap, as it may be megabytes long.
Module.answer = (command, request) => {
    // The JSON reader refuses half of a surrogate pair. Its replacement keeps every offset.
    const mended = request.replace(/\\\\|\\ud[89ab]..\\ud[c-f]..|(\\ud[89a-f]..)/gi, (whole, half) => (half ? "\\ufffd" : whole));
    const encoder = new TextEncoder();
    const name = encoder.encode(command);
    const body = encoder.encode(mended);
    const address = _malloc(name.length + body.length + 1);
    if (address === 0) return '{"error":"the engine is out of memory"}';
    HEAPU8.set(name, address);
    HEAPU8.set(body, address + name.length);
    const stack = stackSave();
    try {
        const reply = _engine_answer(address, name.length, address + name.length, body.length);
        return new TextDecoder().decode(HEAPU8.subarray(reply, HEAPU8.indexOf(0, reply)));
    } catch (error) {
        // Calls use the browser's own stack too, and a Worker's is too small for the very longest chains.
        if (!(error instanceof RangeError || error.name === "InternalError")) throw error;
        stackRestore(stack);
        return '{"error":"a script nests too deeply for this browser: split its longest expression"}';
    } finally {
        _free(address);
    }
};
