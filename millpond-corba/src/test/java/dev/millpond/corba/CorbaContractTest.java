package dev.millpond.corba;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import bank.Account;
import bank.Overdrawn;
import dev.millpond.config.Settings;
import dev.millpond.pool.Lease;
import dev.millpond.pool.Pool;
import dev.millpond.testkit.ManualClock;
import dev.millpond.testkit.OmniNames;
import dev.millpond.testkit.PoolContract;
import dev.millpond.testkit.PoolUnderTest;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.omg.CORBA.OBJECT_NOT_EXIST;

/** References by corbaname, through omniNames. */
class CorbaContractTest extends PoolContract<Account> {
    @AutoClose
    private static OmniNames names;

    @AutoClose
    private static BankServer bank;

    @BeforeAll
    static void launch() {
        names = OmniNames.launch();
        bank = new BankServer(names.corbaloc());
    }

    private static CorbaPoolBuilder<Account> accounts(String name) {
        return CorbaPoolBuilder.to(Account.class, names.corbaname(name));
    }

    @Override
    protected PoolUnderTest<Account> open(Settings settings) {
        return PoolUnderTest.of(accounts("account").pool().settings(settings).build());
    }

    @Override
    protected void use(Account account) throws Overdrawn {
        assertThat(account.deposit(1)).isPositive();
    }

    @Override
    protected void killServer() {
        bank.kill();
    }

    @BeforeEach
    @Override
    protected void startServer() {
        names.start();
        bank.start();
    }

    @Test
    void resolvesAgainWhenABorrowerOfAStaleReferenceMerelyCloses() throws Exception {
        try (Pool<Account> pool =
                accounts("acc%6Funt").pool().maxSize(1).clock(new ManualClock()).build()) {
            try (Lease<Account> lease = pool.acquire()) {
                bank.kill();
                assertThatThrownBy(accounts("account").factory()::create)
                        .hasMessageContaining("its server failed with org.omg.CORBA.TRANSIENT");
                bank.start();
                assertThatThrownBy(() -> use(lease.get())).isInstanceOf(OBJECT_NOT_EXIST.class);
            }
            assertThat(pool.<Integer, Overdrawn>call(account -> account.deposit(5)))
                    .isEqualTo(5);
        }
    }

    @Test
    void saysWhyANameDoesNotResolve() {
        assertThatThrownBy(accounts("acount").factory()::create)
                .hasMessage(
                        "Cannot resolve Account at %s: the naming service does not know the name",
                        names.corbaname("acount"));
        assertThatThrownBy(CorbaPoolBuilder.to(Account.class, names.corbaloc()).factory()::create)
                .hasMessageContaining("cannot be narrowed to bank.Account");

        names.kill();
        assertThatThrownBy(accounts("account").factory()::create)
                .hasMessageContaining("the naming service failed with org.omg.CORBA.TRANSIENT");
    }
}
