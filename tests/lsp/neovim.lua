-- Edits the game of game.ts as a writer would. It begins in main.bide.

local function wait_for(what, condition)
    assert(vim.wait(10000, condition, 10), "gave up waiting for " .. what)
end

local function clients(buffer)
    return vim.lsp.get_clients and vim.lsp.get_clients({ bufnr = buffer }) or vim.lsp.buf_get_clients(buffer)
end

local function line(number)
    return vim.fn.getline(number or ".")
end

local function go_to(number, text)
    vim.api.nvim_win_set_cursor(0, { number, assert(line(number):find(text, 1, true)) - 1 })
end

local function press(keys)
    vim.api.nvim_feedkeys(vim.api.nvim_replace_termcodes(keys, true, false, true), "mtx", false)
end

local function see_and_mend_an_error()
    go_to(9, "hero")
    press("ix<Esc>")
    wait_for("an error", function() return #vim.diagnostic.get(0) == 1 end)
    local found = vim.diagnostic.get(0)[1]
    assert(line(found.lnum + 1):sub(found.col + 1, found.end_col) == "xhero", vim.inspect(found))
    press("x")
    wait_for("the error to go", function() return #vim.diagnostic.get(0) == 0 end)
end

local function hover()
    go_to(5, "Speak")
    press("K")
    wait_for("the hover", function() return #vim.api.nvim_list_wins() == 2 end)
    local window = vim.api.nvim_list_wins()[2]
    local text = table.concat(vim.api.nvim_buf_get_lines(vim.api.nvim_win_get_buf(window), 0, -1, true), "\n")
    assert(text:find("Shows a bubble until it is read", 1, true), text)
    vim.api.nvim_win_close(window, true)
end

local function go_to_definition()
    go_to(9, "reward(")
    press("gd")
    wait_for("the jump", function() return vim.fn.expand("%:t") == "quêtes du roi.bide" end)
    assert(line():sub(vim.fn.col(".")) == "reward(amount) {", line())
    wait_for("the second script to be served", function() return next(clients(0)) ~= nil end)
    assert(vim.tbl_count(clients()) == 1, "each script has its own server")
end

local function rename()
    vim.lsp.buf.rename("récompense")
    wait_for("the rename", function() return line():find("récompense", 1, true) ~= nil end)
    vim.cmd("wall")
end

local succeeded, problem = xpcall(function()
    wait_for("the server", function()
        local _, client = next(clients(0))
        return client ~= nil and client.initialized == true
    end)
    see_and_mend_an_error()
    hover()
    go_to_definition()
    rename()
end, debug.traceback)

if not succeeded then io.stderr:write(problem, "\n") end
vim.cmd(succeeded and "qall" or "cquit")
