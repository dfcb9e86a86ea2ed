package dev.millpond.pool.internal.state;

import dev.millpond.monitor.PoolStats;
import dev.millpond.monitor.Sizing;
import dev.millpond.monitor.internal.Chain;
import dev.millpond.monitor.internal.Events;
import dev.millpond.monitor.internal.Monitor;
import dev.millpond.monitor.internal.PoolClock;
import dev.millpond.monitor.internal.PoolRuntime;
import dev.millpond.monitor.internal.PoolSpec;
import dev.millpond.monitor.internal.SizingControl;
import dev.millpond.monitor.internal.Watched;
import dev.millpond.monitor.internal.sizing.BuiltInPolicy;
import dev.millpond.pool.PoolSettings;
import dev.millpond.pool.internal.slot.Gate;
import dev.millpond.pool.internal.slot.Shedding;
import dev.millpond.pool.internal.slot.Slot;
import dev.millpond.pool.internal.slot.SlotTable;
import dev.millpond.pool.internal.slot.UserFactory;
import dev.millpond.pool.internal.slot.Waiter;
import dev.millpond.pool.internal.slot.Waiter.Patience;
import dev.millpond.pool.internal.slot.Waiter.Verdict;
import dev.millpond.pool.internal.slot.Waiters;
import dev.millpond.pool.internal.state.FactoryCall.Kind;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/**
 * The resources and borrowers of a plain pool, or of one key. Its public methods record what happened; then
 * {@link Partitions#settle} has it {@link #settle} and {@link #publish}. It alone gives its parts orders.
 */
public sealed class Partition<T> permits KeyPartition {
    /** Where slots, helpers and the monitor come back to the engine. All of it is called without the lock. */
    public interface Owner<T> extends Slot.Owner<T>, Watched {
        void callEnded(FactoryCall<T> call);

        void policyAnswered();

        /** A key's partition has left its pool. */
        void forgotten();
    }

    /** What is particular to one partition. */
    public record Spec<T>(
            Owner<T> owner, SlotTable<Pooled<T>> table, UserFactory<T> factory, Events events, Limits limits) {}

    /** A resource that fails its first screening at this age or less counts as a failed creation. */
    private static final long NEWBORN_NANOS = Limits.SECOND;

    static final String EVICTED = "its key was evicted";

    // Safe to use without the lock.
    public final SlotTable<Pooled<T>> table;
    public final Waiters<T> waiters;
    public final Monitor.Watch watch;
    final Owner<T> owner;
    final Events events;

    final Inventory<T> inventory;
    final Supply<T> supply;
    final FactoryCalls<T> calls;
    final Sizer sizer;
    final Status<T> status;
    private final Admission<T> admission;
    private final SlotUpkeep upkeep;
    private final Inquiries<T> inquiries;
    private final Renewal<T> renewal = new Renewal<>();
    private final GiveBack giveBack;
    final Pace pace;
    private final Executor helpers;

    // Its places in the lists of its pool.
    final Chain.Link<Partition<T>> link = new Chain.Link<>(this);
    final Chain.Link<Partition<T>> unsettled = new Chain.Link<>(this);

    private boolean validates;
    private boolean screens;
    long lastDemandAt;

    // Recorded for the next settling, which clears them.
    private boolean serveAtOnce;
    boolean justReturned;

    Partition(Spec<T> own, PoolRuntime runtime, PoolSpec pool, CallQueue queue, @Nullable Budget<?> total) {
        long now = runtime.clock().now();
        this.owner = own.owner;
        this.events = own.events;
        this.helpers = runtime::execute;
        this.table = own.table;
        this.watch = runtime.watch(events, owner);
        this.waiters = new Waiters<>(table, own.limits.plain());
        this.inventory = new Inventory<>(table, owner::callEnded, queue, events);
        this.calls = inventory.calls;
        this.supply = new Supply<>(own.factory, events, now);
        Sizing sizing = own.limits.settings().get(PoolSettings.SIZING);
        this.sizer = new Sizer(
                new SizingControl(
                        runtime, events, pool.policy(), BuiltInPolicy::forResources, sizing, owner::policyAnswered),
                events);
        this.status = new Status<>(inventory, supply.backoff, sizer, waiters, watch, total, own.limits);
        this.admission = new Admission<>(
                waiters, new Shedding<>(waiters.lanes, events, runtime.clock()), status, inventory.counts);
        this.upkeep = new SlotUpkeep(events);
        this.giveBack = new GiveBack(now);
        this.inquiries = new Inquiries<>(events, now);
        this.pace = new Pace(now);
        this.lastDemandAt = now;
    }

    // Borrowers.

    /**
     * Queues a borrower behind one that nothing serves yet, if that is all there is to do. A stampede must join quickly.
     *
     * @return false if it did nothing, and the borrower must {@link #join}
     */
    public boolean joinStampede(Waiter<T> waiter, long now) {
        lastDemandAt = now;
        return admission.joinStampede(waiter, now);
    }

    /** Queues a borrower, taking back the slot that it has rejected, if any. */
    public void join(Waiter<T> waiter, Waiter.@Nullable Rejected<T> rejected, long now) {
        if (rejected != null && rejected.slot().tryRevoke(rejected.stamp())) {
            takeRejected((Pooled<T>) rejected.slot(), rejected, now);
        }
        if (status.is(Gate.CLOSED)) {
            waiters.turnAway(waiter, Verdict.CLOSED, null);
            return;
        }
        lastDemandAt = now;
        admission.join(waiter, now);
        // In rotation, the resource whose turn it is gets its check now; if it were skipped, it would never be lent.
        Pooled<T> inTurn = status.limits.rotating() && !status.is(Gate.SUSPENDED) ? table.suspectInTurn() : null;
        if (inTurn != null) {
            inventory.check(inTurn);
            waiter.inTurn = inTurn;
        }
        if (waiter.patience == Patience.UNTIL_FAILURE && !supply.backoff.holdsLogins(now)) {
            supply.backoff.retryNow();
        }
    }

    private void takeRejected(Pooled<T> slot, Waiter.Rejected<T> rejected, long now) {
        inventory.counts.borrows--;
        slot.uncount();
        if (!rejected.unfit()) {
            inventory.checks.suspect(slot, false);
            inventory.makeIdleOrDestroy(slot);
            return;
        }
        inventory.replaceBroken(slot, "it was unfit to lend", false);
        if (!slot.passedScreening && now - slot.bornAt < NEWBORN_NANOS) {
            supply.provedUnfit(rejected.cause(), now);
        } else {
            events.log(Level.DEBUG, "a resource was unfit to lend", rejected.cause());
        }
    }

    /** A borrower has asked for a label. */
    public void useLabels(long now) {
        status.mode |= Gate.LABELLED;
        publishGate(now);
    }

    /** A resource has passed its first screening. */
    public void provedFit() {
        supply.backoff.provedFit();
    }

    /** Takes out a waiter that gives up, unless it has its answer. */
    public void leave(Waiter<T> waiter, boolean timedOut, long now) {
        admission.leave(waiter, timedOut, now);
    }

    /** Takes a slot at the end of its lease, unless the pool has revoked that and is destroying the resource. */
    public void takeBack(Slot<T> returned, Slot.Outcome outcome, String reason, @Nullable Throwable cause) {
        if (!returned.tryOwn(Slot.RETURNING)) {
            return;
        }
        Pooled<T> slot = (Pooled<T>) returned;
        if (outcome == Slot.Outcome.CLEAN) {
            inventory.makeIdleOrDestroy(slot);
            justReturned = true;
        } else if (outcome == Slot.Outcome.UNCLEAN) {
            inventory.replaceUnclean(slot, cause);
        } else if (outcome == Slot.Outcome.ABORTED) {
            inventory.replace(slot, reason, true);
        } else {
            inventory.mendOrReplace(slot, reason);
            events.log(Level.DEBUG, "a resource was reported broken", cause);
        }
    }

    public void reset(Slot<T> slot, Slot.Reset<T> reset) {
        if (slot.state() == Slot.RETURNING) {
            inventory.reset((Pooled<T>) slot, reset);
        }
    }

    // Operators.

    public void retire(Slot<T> slot, String reason) {
        inventory.retire((Pooled<T>) slot, reason, true);
    }

    public void suspectAll() {
        inventory.checks.suspectAll();
    }

    /** Ends any back-off, for when the cause of failed creations may be gone. */
    public void retryNow() {
        supply.backoff.startAfresh(calls.lastSequence());
    }

    public void renew(String reason) {
        supply.outdate(calls.lastSequence());
        inventory.retireAll(reason, true);
    }

    /** Has another factory make all further resources, and takes back an eviction. */
    public void replaceFactory(UserFactory<T> next, @Nullable Runnable whenFormerIsUnused, long now) {
        supply.replaceFactory(next, whenFormerIsUnused);
        supply.releaseFactories(inventory::uses, helpers);
        if (status.is(Gate.EVICTED)) {
            evict(); // Again, for what was made for the borrowers that were waiting.
            status.mode &= ~Gate.EVICTED;
        }
        lastDemandAt = now;
    }

    /** Destroys a key's resources, and keeps none but for a borrower. */
    public void evict() {
        status.mode |= Gate.EVICTED;
        supply.outdate(calls.lastSequence());
        inventory.retireAll(EVICTED, false);
    }

    /** Takes the settings and the mode of its pool. Doing so twice changes nothing. */
    void configure(Limits next, int poolMode, long now) {
        sizer.reconfigured(status.limits, next, table.size());
        status.limits = next;
        waiters.lanes.configure(next.plain(), next.workloads(), table);
        fitReserves();
        setMode(poolMode, now);
        inventory.trimTo(next.max(), now);
        watch.wake();
    }

    void setMode(int poolMode, long now) {
        if (((status.mode ^ poolMode) & (Gate.CLOSED | Gate.SUSPENDED)) != 0) {
            watch.wake(); // A tick reports the change of health.
        }
        if (status.is(Gate.SUSPENDED) && (poolMode & Gate.SUSPENDED) == 0) {
            // A pool is often suspended for a failover, so what it knew of the server may be out of date.
            inventory.checks.suspectAll();
            supply.backoff.retryNow();
            admission.shedding.forgetDelays();
            serveAtOnce = true;
        }
        status.mode = poolMode | (status.mode & (Gate.EVICTED | Gate.CLOSED | Gate.LABELLED));
        publishGate(now);
        if (status.is(Gate.CLOSED)) {
            waiters.all().forEach(waiter -> waiters.turnAway(waiter, Verdict.CLOSED, null));
            inventory.retireAll("the pool closed", false);
            calls.all().stream().filter(call -> call.abandoned).forEach(inventory::interruptCreation);
        }
    }

    /** Ends the leases that outlast the grace period of a close. */
    public void revokeLeases() {
        for (Pooled<T> slot : table) {
            if (slot.tryOwn(Slot.LENT) || slot.tryOwn(Slot.RETURNING)) {
                String message = slot.describeHolder() + " still held a resource after the grace period of close";
                events.log(Level.WARNING, message + ", so it is aborted", slot.borrowStack);
                inventory.destroy(slot, "the pool closed", true);
            }
        }
    }

    /** Stops waiting for the calls that have begun, as the pool closes. */
    public void abandonCalls(boolean evenDestructions, long now) {
        for (FactoryCall<T> call : calls.all()) {
            inventory.interruptCreation(call);
            if (call.begun && !call.abandoned && (evenDestructions || call.kind != Kind.DESTROY)) {
                inventory.abandon(call, now);
            }
        }
    }

    // Helpers.

    /** Records how a call ended, unless that has been done. */
    public void callEnded(FactoryCall<T> call, long now) {
        if (!calls.contains(call)) {
            return;
        }
        serveAtOnce = true;
        inquiries.ended(call, inventory, now);
        if (call.kind == Kind.CREATE) {
            creationEnded(call, now);
        } else if (call.kind == Kind.INQUIRE) {
            calls.remove(call);
        } else if (call.kind == Kind.ASK_LOGIN) {
            calls.remove(call);
            if (call.yes) {
                retryNow();
            }
            watch.wake(); // If the answer was slow, the next question is due.
        } else {
            if (call.yes && !call.abandoned) {
                supply.timeLimits.noteCheck(now - call.begunAt);
            }
            justReturned = call.kind == Kind.RESET;
            inventory.ended(call, now);
        }
    }

    private void creationEnded(FactoryCall<T> call, long now) {
        // The resource is on the books before its call goes off them, so that no error in between can lose it.
        Pooled<T> slot = null;
        if (call.created != null && call.slot == null) {
            slot = new Pooled<>(owner, table, call.factory, call.created, call.capabilities, now);
            inventory.open.add(slot.link);
            call.slot = slot;
            inventory.counts.created++;
        }
        calls.remove(call);
        if (slot != null) {
            adopt(call, slot, now);
            Duration took = Duration.ofNanos(now - call.begunAt);
            events.fire(listener -> listener.onCreate(events.name(), took));
        }
        Throwable failure = call.thrown;
        if (failure == null) {
            supply.succeeded(call, status.limits, now);
        } else if (!status.is(Gate.CLOSED) && !supply.isOutdated(call)) {
            inventory.counts.createFailures++;
            events.fire(listener -> listener.onCreateFailure(events.name(), failure));
            boolean known = supply.backoff.isOutage();
            if (supply.failed(call, failure, now)) {
                creationInTrouble(!known, true);
            }
            if (table.size() == 0 && waiters.size() > 0) {
                supply.backoff.hurry(now);
            }
        }
    }

    private void adopt(FactoryCall<T> call, Pooled<T> slot, long now) {
        // An abandoned creation gave up its place. It may take that of one still in flight, since it can serve a waiter
        // now.
        boolean room = call.abandoned
                ? inventory.places() - status.creating() < status.limits.max() && status.hasRoomInTotal()
                : table.size() < status.limits.max();
        if (call.thrown != null) {
            inventory.destroy(slot, "it failed its first check", false);
        } else if (status.is(Gate.CLOSED) || supply.isOutdated(call)) {
            inventory.destroy(slot, "it was created too late", false);
        } else if (!room) {
            inventory.destroy(slot, "the pool was full when it was created", false);
        } else {
            validates |= slot.validates;
            screens |= slot.screens;
            publishGate(now);
            // The server may have closed a late one while its call hung.
            inventory.admit(slot, call.stopgap, call.abandoned);
            sizer.growth.clearMiss();
            Pooled<T> old = renewal.predecessor(slot);
            if (old != null) {
                inventory.retire(old, Renewal.reason(old), false);
            }
        }
    }

    /** Acts on a creation that has failed, or hangs. */
    private void creationInTrouble(boolean outageBegins, boolean failed) {
        inventory.limitReplacements(0);
        if (!supply.backoff.needsProbe()) {
            return;
        }
        if (outageBegins) {
            inventory.checks.sweep();
        }
        admission.refuseImpatient(failed);
    }

    // Settling.

    /** Serves waiters, starts the checks that are due, and decides whether a newcomer may wait. */
    void settle(long now) {
        if (validates && pace.noticeFreeze(status.limits, now)) {
            inventory.checks.suspectAll(); // Lent ones too: a holder may return one before the monitor's next tick.
        }
        if (giveBack.isDue() && inventory.retireIdle(1, GiveBack.REASON, now) > 0) {
            giveBack.done(now);
            supply.backoff.standBack(now);
        }
        if (waiters.lanes.areCounted()) {
            fitReserves();
        }
        admission.serve(serveAtOnce, now);
        if (status.isLending()) {
            inventory.startChecks(waiters.lanes.takers());
        }
        serveAtOnce = false;
        justReturned = false;
        Waiter<T> demand = admission.judgeNewcomer(now);
        if (demand != null) {
            sizer.noteWait();
            if (demand.verdict != null && table.size() < status.ceiling()) {
                sizer.growth.noteMiss(now);
            }
        }
    }

    private void fitReserves() {
        int limit = status.limit();
        int capacity = supply.backoff.isOutage() ? Math.min(limit, Math.max(1, table.size())) : limit;
        waiters.lanes.fit(status.limits.declaredMax(), capacity, table.size());
        // Idle reserves for every key would fill the total, and no key would ever be forgotten.
        sizer.growth.keepReady(status.isKey() ? 0 : waiters.lanes.reserved());
    }

    /** Tells whether it wants another creation now. */
    boolean wantsCreation(long now) {
        Limits limits = status.limits;
        int size = table.size();
        int replacements = inventory.limitReplacements(status.ceiling() - size);
        if (!status.isLending()
                || inventory.places() >= limits.max()
                || (status.is(Gate.EVICTED) && status.unserved() == 0)) {
            return false;
        }
        // A plain pool probes a failing server unasked, so that it learns when the trouble is over.
        boolean oneMore = status.unserved() > 0 || (!status.isKey() && supply.backoff.needsProbe());
        return size + status.creating() < sizer.growth.wanted(size, replacements, oneMore, status.limit(), limits)
                && supply.mayCreate(calls, inventory.brokenAtSequence(), limits, now);
    }

    void create(long now) {
        Limits limits = status.limits;
        int coming = table.size() + status.creating();
        boolean unplanned = coming
                >= Math.max(sizer.growth.target(limits), table.size() + inventory.limitReplacements(limits.max()));
        if (unplanned && status.unserved() > 0) {
            sizer.report(coming, coming + 1, "a borrower is waiting");
        }
        inventory.start(supply.nextCreation(calls, limits, now));
        sizer.growth.clearMiss();
    }

    /** Tells borrowers and the monitor how things now stand. */
    void publish(long now) {
        publishGate(now);
        boolean busy = calls.awaited() > 0 || sizer.growth.hasMissed();
        if (pace.quicken(waiters.size() > 0 ? Watched.URGENT_TICK : busy ? Watched.USUAL_TICK : Long.MAX_VALUE)) {
            watch.wake();
        }
    }

    final void publishGate(long now) {
        table.setGate(status.mode
                | (waiters.forbidOvertaking(now) ? Gate.IN_ORDER : 0)
                | (status.limits.rotating() ? Gate.ROTATING : 0)
                | (screens ? Gate.SCREENED : 0)
                | (status.limits.keepsStacks() ? Gate.TIMED : 0)
                | (validates && pace.borrowersReadClock(status.limits) ? Gate.FREEZE_CHECK : 0));
    }

    // The monitor.

    /**
     * Does the upkeep.
     *
     * @param pausedNanos how long the process has stood still since the last tick
     * @param frozeAgain whether it stood still again on the way into this tick. Only the next tick learns for how long, so
     *     this one must not judge any age.
     */
    public final void tick(long pausedNanos, boolean frozeAgain, long now) {
        admission.tick(now); // First, so that deadlines hold even if the rest fails.
        if (pausedNanos > 0) {
            allowForPause(pausedNanos, now);
        }
        if (!frozeAgain) {
            keepUp(now);
        }
        // A call that is still unrecorded a tick after it finished may have lost its helper to an error. This
        // comes last, or the sample would count a waiter whose check has ended as demand.
        for (FactoryCall<T> call : calls.all()) {
            if (call.seenFinished) {
                callEnded(call, now);
            }
            call.seenFinished = call.finished;
        }
    }

    /** Takes a pause of the whole process off every age, and has everything checked. */
    private void allowForPause(long pausedNanos, long now) {
        inventory.checks.suspectAll();
        admission.shedding.forgetDelays();
        table.all().stream().filter(Slot::isOut).forEach(slot -> slot.discount(pausedNanos, now));
        calls.all().forEach(call -> call.begunAt += Math.min(pausedNanos, now - call.begunAt));
        if (validates && !status.isKey()) {
            String message = "the process stood still for " + PoolClock.describe(pausedNanos);
            events.log(Level.INFO, message + ", so every resource is checked before its next use", null);
        }
    }

    void keepUp(long now) {
        Limits limits = status.limits;
        Census census = Census.of(table);
        long borrows = inventory.counts.borrows + census.lendings();
        long elapsed = pace.tick(borrows, now);
        long horizon = pace.borrowersReadClock(limits) ? 0 : Watched.USUAL_TICK;
        int used = upkeep.tick(inventory, limits, horizon, now - elapsed, now);
        pace.noteActive(used > 0 || calls.awaited() > 0, now);
        boolean knownOutage = supply.backoff.isOutage();
        if (Watchdog.look(inventory, supply, status, census, now)) {
            creationInTrouble(!knownOutage, false);
        }
        supply.tick(table.size() >= status.ceiling(), status.creating() > 0, now);
        supply.releaseFactories(inventory::uses, helpers);
        giveBack.tick(supply.backoff.isServerFull(), inventory.kept(), now);
        if (giveBack.isDue()) {
            reportReturns();
        }
        if (status.isLending()) {
            waiters.lanes.chargeStrays(table);
            if (status.is(Gate.LABELLED) && table.labels.takeMisses() > table.size()) {
                inventory.checks.sweep(); // The resources that have gone cold could hold the labels that are missed.
            }
            admission.shedding.tick(status.isGrowing(), borrows, limits.overloadAfter(), elapsed, now);
            int shed = admission.shedding.takeDemand();
            Sizer.Load load = status.load(census, borrows, used, shed, supply.timeLimits.usualCreation(), now);
            sizer.sample(load, limits, elapsed, now);
            resize(now);
            renewOldest(now);
            inquiries.tick(inventory, supply, now);
            FactoryCall<T> question =
                    !status.isKey() || status.isAskedFor() ? supply.nextLoginQuestion(calls, limits, now) : null;
            if (question != null) {
                inventory.start(question);
            }
        }
    }

    /** Has each open lease come back through the lock. */
    final void reportReturns() {
        table.forEach(slot -> slot.flagLease(slot.stamp(), Slot.REPORT_RETURN));
    }

    /** Carries out the sizing policy's latest answer, if there is a new one. */
    public void resize(long now) {
        if (status.isLending()) {
            int size = inventory.kept();
            Sizer.Surplus surplus = sizer.decide(
                    size, status.creating(), waiters.lanes.demand() > 0, supply.backoff.isOutage(), status.limits);
            if (surplus != null) {
                int retired = inventory.retireIdle(surplus.count(), surplus.reason(), now);
                sizer.report(size, size - retired, surplus.reason());
            }
            inventory.limitLending(status.limit());
        }
    }

    /** Renews the next resource that is due. With room it creates first, so that nobody waits; at the maximum it closes first. */
    private void renewOldest(long now) {
        // While nothing new can be had, an old resource is better than none.
        boolean calm = !status.isChanging() && !supply.backoff.isOutage();
        Pooled<T> due = renewal.next(table, calm, status.limits.maxLifetime(), now);
        if (due != null && inventory.places() < status.ceiling() && status.hasRoomInTotal()) {
            inventory.requestReplacement();
        } else if (due != null) {
            inventory.retire(due, Renewal.reason(due), true);
        }
    }

    /** Returns the time to its next tick. Call it once it has settled. */
    long nextTick(long now) {
        if (waiters.size() > 0 || status.limit() < table.size()) {
            return pace.schedule(Watched.URGENT_TICK);
        }
        pace.noteActive(calls.awaited() > 0 || status.isAskedFor(), now);
        long calm = pace.calmInterval(table.size() > 0, status.limits, now);
        return pace.schedule(Pace.within(calm, supply.backoff.nanosToRetry(now)));
    }

    /** Finishes what an error left half done. */
    void recover(long now) {
        waiters.recover();
        inventory.recount();
        calls.all().stream().filter(call -> call.finished).forEach(call -> callEnded(call, now));
        inventory.recover();
        pace.recover();
    }

    public PoolStats stats() {
        waiters.admitArrivals();
        return status.stats(events);
    }
}
