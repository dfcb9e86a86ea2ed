/** Pools of typed CORBA object references. */
@NullMarked
package dev.millpond.corba;

import org.jspecify.annotations.NullMarked;
