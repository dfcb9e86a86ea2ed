package dev.millpond.pool;

import dev.millpond.pool.RemoteFactory.Refusal;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;

/** A factory whose every step a test can make fail or hang. */
class WidgetFactory implements RemoteFactory<Widget> {
    interface Hook {
        void run(Widget widget) throws Exception;
    }

    static final Hook NOTHING = widget -> {};

    final AtomicInteger attempts = new AtomicInteger();
    final AtomicInteger open = new AtomicInteger();
    final AtomicInteger mostOpen = new AtomicInteger();
    final List<Widget> made = new CopyOnWriteArrayList<>();

    volatile Hook onCreate = NOTHING;
    volatile Hook onValidate = NOTHING;
    volatile Hook onReset = NOTHING;
    volatile Hook onRepair = NOTHING;
    volatile Hook onDestroy = NOTHING;
    volatile Hook onAbort = NOTHING;
    volatile boolean mends;
    volatile boolean resetBlocks;
    volatile Refusal refusal = Refusal.UNREACHABLE;

    static Hook throwing(Throwable failure) {
        return widget -> {
            if (failure instanceof Exception exception) {
                throw exception;
            }
            throw (Error) failure;
        };
    }

    @Override
    public Widget create() throws Exception {
        Widget widget = new Widget(attempts.incrementAndGet());
        onCreate.run(widget);
        mostOpen.accumulateAndGet(open.incrementAndGet(), Math::max);
        made.add(widget);
        return widget;
    }

    @Override
    public boolean validate(Widget widget) throws Exception {
        widget.checks.incrementAndGet();
        onValidate.run(widget);
        return !widget.dead;
    }

    @Override
    public void reset(Widget widget) throws Exception {
        onReset.run(widget);
        widget.resets.incrementAndGet();
    }

    @Override
    public boolean repair(Widget widget) throws Exception {
        onRepair.run(widget);
        widget.dead &= !mends;
        return mends;
    }

    @Override
    public void destroy(Widget widget) throws Exception {
        try {
            onDestroy.run(widget);
        } finally {
            widget.destructions.incrementAndGet();
            open.decrementAndGet();
        }
    }

    @Override
    public void abort(Widget widget) throws Exception {
        widget.aborted = true;
        onAbort.run(widget);
    }

    @Override
    public boolean isFatal(Throwable failure) {
        return failure instanceof IOException;
    }

    @Override
    public Refusal refusal(Throwable failure) {
        return refusal;
    }

    @Override
    public boolean resetMayBlock(Widget widget) {
        return resetBlocks;
    }

    @Override
    public boolean isStopgap(Widget widget) {
        return widget.stopgap;
    }
}
